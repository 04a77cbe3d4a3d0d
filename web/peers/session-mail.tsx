export function SessionMail(_props: { device: string; session: string; top: string }) {
  return null;
}
