import { isLoopback } from '../home/hub-url.ts';
import { printNote } from './output.ts';

/** For a link that is meant for another computer, and that the command `again` makes anew. */
export function noteIfLocal(url: string, again: string): void {
  if (!isLoopback(new URL(url).hostname)) return;
  printNote(
    `It works on this computer only, as the hub is on loopback. For another, stop the hub, start it with --host 0.0.0.0 or --public-url, and run \`${again}\`.`,
  );
}
