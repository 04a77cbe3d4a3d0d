export function localTime(at: number): string {
  // Swedish writes dates as ISO 8601 does. With options, each call would build a formatter anew.
  return new Date(at).toLocaleString('sv');
}

export function localMinute(at: number): string {
  return localTime(at).slice(0, 16);
}
