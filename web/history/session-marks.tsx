import { HARNESSES } from '../../src/protocol/harnesses.ts';
import type { NativeSession } from '../../src/protocol/history.ts';
import { visible } from '../../src/protocol/text.ts';

export const titleOf = ({ title }: NativeSession) => visible(title) || 'Untitled session';
export const harnessOf = ({ harness }: NativeSession) => HARNESSES[harness].label;

export function ConnectedDot() {
  return (
    <span role="img" aria-label="connected" title="Connected" className="size-1.5 shrink-0 rounded-full bg-good" />
  );
}
