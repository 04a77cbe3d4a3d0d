import { createInterface } from 'node:readline';
import { findHubs, networkAddresses } from '../home/mdns.ts';
import { Failure } from '../protocol/failure.ts';
import type { JsonFlag } from './help.ts';
import { printNote, report, table } from './output.ts';

const NONE =
  'No hub announces itself on this network. Get its URL from `gangway status` on its computer, and give it with --url U.';

/** Lists the hubs on the local network. Gives a URL only if a person at a terminal picks one. */
export async function pickHub(options: JsonFlag): Promise<string | undefined> {
  const hubs = await findHubs(networkAddresses());
  const rows = hubs.map(({ url, from }, index) => [String(index + 1), url, from]);
  report(options, { hubs }, hubs.length > 0 ? table([['', 'HUB', 'ANNOUNCED BY'], ...rows]) : NONE);
  if (options.json || hubs.length === 0) return undefined;
  printNote('Anyone on this network can announce a hub. Join only one whose address you know.');
  if (!process.stdin.isTTY) return void printNote('Join one with `gangway join --url U`.');
  const reader = createInterface({ input: process.stdin, terminal: false });
  process.stderr.write('Which one? Give its number, or nothing for none: ');
  const { value = '' } = await reader[Symbol.asyncIterator]().next();
  reader.close();
  const answer = value.trim();
  const hub = hubs[Number(answer) - 1];
  if (answer && !hub)
    throw new Failure('usage', `That is no number from 1 to ${hubs.length}. Run \`gangway join\` again.`);
  return hub?.url;
}
