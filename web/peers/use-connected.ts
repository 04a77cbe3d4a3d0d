export function useConnected(): (device: string, session: string) => boolean {
  return () => false;
}
