import { heldLink } from '../devices/device-link.ts';
import type { Hub } from '../hub.ts';
import { intakesOf } from '../turns/intake.ts';
import { reconcile } from './reconcile.ts';

/** Reconciles one at a time for each device, however many ask. */
export class ReconcileQueue {
  /** The devices that are being reconciled, and what is due for each once that is over. */
  private readonly due = new Map<string, 'nothing' | 'turns' | 'agents'>();
  private closed = false;

  constructor(private readonly hub: Hub) {}

  async add(id: string, agents?: boolean): Promise<void> {
    const { hub, due } = this;
    if (this.closed || (!heldLink(hub, id) && intakesOf(hub, id).length === 0)) return;
    const running = due.has(id);
    due.set(id, agents || due.get(id) === 'agents' ? 'agents' : 'turns');
    if (running) return;
    for (let what = due.get(id); what !== 'nothing'; what = due.get(id)) {
      due.set(id, 'nothing');
      await reconcile(hub, id, what === 'agents').catch((err) => {
        // Its next connection makes good all that it has missed.
        hub.log.error({ err, device: id }, 'could not catch a device up');
        heldLink(hub, id)?.drop();
      });
    }
    due.delete(id);
  }

  close(): void {
    this.closed = true;
  }
}
