import type { NativeSession } from '../../src/protocol/history.ts';
export function ContinueHere(_props: { device: string; session: NativeSession }) {
  return null;
}
