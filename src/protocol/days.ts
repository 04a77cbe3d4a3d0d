export const DAY_MS = 24 * 60 * 60 * 1000;

/** The day in UTC, as 2026-01-31. */
export function dayText(at: number): string {
  return new Date(at).toISOString().slice(0, 10);
}
