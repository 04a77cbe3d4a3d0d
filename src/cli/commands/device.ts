import type { Command } from 'commander';
import { decodePairing } from '../../home/pairing-string.ts';
import { findHome } from '../../home/paths.ts';
import type { AnswerOf } from '../../protocol/api.ts';
import type { Call } from '../../protocol/client.ts';
import { shellWord } from '../../protocol/quote.ts';
import type { Device } from '../../protocol/views.ts';
import { type JsonFlag, jsonOption, shareExamples, wholeNumber } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { noteIfLocal } from '../local-link.ts';
import { printNote, report, table } from '../output.ts';

interface Changes extends JsonFlag {
  label?: string;
  slots?: number | false;
}

const call: Call = async (route, options) => (await connectHub(findHome(process.env))).call(route, options);

export function define(command: Command): void {
  command.description("register and manage the hub's devices");
  const sub = (name: string, description: string, prints = 'the device'): Command =>
    command
      .command(name)
      .description(description)
      .addOption(jsonOption(`print ${prints}`));

  sub('add <LABEL>', 'register a device, and print its pairing string, once', '{pairing, device}').action(
    async (label: string, options: JsonFlag) => showPairing(options, await call('POST /devices', { body: { label } })),
  );
  sub('pairing <LABEL>', 'print a new pairing string for a device', '{pairing, device}').action(
    async (id: string, options: JsonFlag) => showPairing(options, await call('POST /devices/:id/pairing', { id })),
  );
  sub('approve <CODE>', 'approve the code of `gangway join`, and become the owner of that device')
    .option('--label <LABEL>', 'what to call it')
    .option('--slots <N>', 'at most this many turns at once', wholeNumber(1))
    .action(async (id: string, { label, slots, json }: Changes) =>
      show({ json }, [await call('POST /joins/:id/approve', { id, body: { label, slots: slots || undefined } })]),
    );
  sub('list', 'list the devices', '{devices}').action(async (options: JsonFlag) => {
    const answer = await call('GET /devices', {});
    show(options, answer.devices, answer);
  });
  sub('edit <LABEL>', 'rename a device, or cap its slots')
    .option('--label <NEW>', 'what to call it')
    .option('--slots <N>', 'at most this many turns at once', wholeNumber(1))
    .option('--no-slots', 'as many as the device offers')
    .action(async (id: string, { label, slots, json }: Changes, self: Command) => {
      if (label === undefined && slots === undefined) self.error('name something to change: --label or --slots');
      show({ json }, [
        await call('PATCH /devices/:id', { id, body: { label, slotLimit: slots === false ? null : slots } }),
      ]);
    });
  for (const active of [false, true]) {
    sub(
      `${active ? '' : 'de'}activate <LABEL>`,
      active ? 'let a device connect again' : 'cut a device off, and interrupt its turns',
    ).action(async (id: string, options: JsonFlag) =>
      show(options, [await call('PATCH /devices/:id', { id, body: { active } })]),
    );
  }
  sub('remove <LABEL>', 'remove a device and end its turns; its agents stay, to be moved', '{removed}').action(
    async (id: string, options: JsonFlag) => {
      await call('DELETE /devices/:id', { id });
      report(
        options,
        { removed: id },
        `Removed ${id}. Nothing on that computer was erased: \`gangway logout --purge\` there does that.`,
      );
    },
  );
  shareExamples(
    command,
    'gangway device add laptop',
    'gangway device pairing laptop',
    'gangway device approve WDJB-MJHT --slots 2',
    'gangway device list',
    'gangway device edit laptop --label desk --slots 2',
    'gangway device deactivate laptop',
    'gangway device activate laptop',
    'gangway device remove laptop',
  );
}

function showPairing(options: JsonFlag, answer: AnswerOf<'POST /devices'>): void {
  report(options, answer, answer.pairing);
  if (options.json) return;
  printNote(
    `On ${answer.device.label}, run \`gangway pair\` and paste that. It works once, within a day, and is not shown again.`,
  );
  noteIfLocal(decodePairing(answer.pairing).url, `gangway device pairing ${shellWord(answer.device.label)}`);
}

function show(options: JsonFlag, devices: Device[], value: unknown = devices[0]): void {
  const rows = devices.map((device) => [
    device.label,
    stateOf(device),
    device.owner.name,
    String(device.slots),
    device.platform ?? '',
    device.version ?? '',
  ]);
  report(
    options,
    value,
    rows.length
      ? table([['LABEL', 'STATE', 'OWNER', 'SLOTS', 'PLATFORM', 'VERSION'], ...rows])
      : 'No devices yet. Add one with `gangway device add LABEL`.',
  );
}

function stateOf({ active, online, seenAt, pairingExpiresAt }: Device): string {
  if (!active) return 'deactivated';
  if (online) return 'online';
  return pairingExpiresAt && !seenAt ? 'not paired yet' : 'offline';
}
