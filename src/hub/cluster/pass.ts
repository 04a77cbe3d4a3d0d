import { heldLink } from '../devices/device-link.ts';
import type { Hub } from '../hub.ts';
import type { Message, Passing } from './messages.ts';
import { RemoteLink } from './remote-link.ts';
import type { RemoteViewers } from './remote-viewers.ts';

/** What goes between a device and a caller on another replica. */
export function pass(
  hub: Hub,
  viewers: RemoteViewers,
  message: Passing,
  from: number,
  reply: (message: Message) => void,
): void {
  const { device } = message;
  const [link, held] = [hub.links.get(device), heldLink(hub, device)];
  if (message.type === 'up') viewers.receive(held, message, from);
  else if (message.type === 'frame') {
    const { frame, ms = 0 } = message;
    const error = { code: 'device_offline', message: 'The device has just lost its link. Try again.' };
    if (frame.type !== 'relay') held?.send(frame);
    else
      void (held?.ask(frame.name, frame.input, ms) ?? Promise.resolve({ error })).then((answer) =>
        reply({ type: 'relayed', device, answer: { ...answer, id: frame.id } }),
      );
  } else if (link instanceof RemoteLink) {
    if (message.type === 'relayed') link.relayed(message.answer);
    else if (message.type === 'down') link.receive(message);
  }
}
