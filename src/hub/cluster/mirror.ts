import type { Row } from '../db/tables.ts';
import { heldLink } from '../devices/device-link.ts';
import { stateOf } from '../devices/devices.ts';
import type { Hub } from '../hub.ts';
import { intakesOf } from '../turns/intake.ts';
import type { Message } from './messages.ts';
import { RemoteLink } from './remote-link.ts';

/** Keeps `hub.links` in step with the rows of the devices that other replicas hold. */
export class Mirror {
  /** Rows from different replicas can arrive out of order. */
  private readonly versions = new Map<string, number>();

  constructor(
    private readonly hub: Hub,
    private readonly tell: (message: Message, to?: number) => void,
  ) {}

  /** `holder` is the replica that the row names: `here`, another that is alive, or none. False if the row is outdated. */
  apply(row: Row<'devices'>, holder: 'here' | number | null): boolean {
    if (row.linkVersion < (this.versions.get(row.id) ?? 0)) return false;
    this.versions.set(row.id, row.linkVersion);
    if (holder !== 'here') this.point(row, holder);
    return true;
  }

  private point(row: Row<'devices'>, holder: number | null): void {
    const { hub } = this;
    const { id } = row;
    const [state, wasHeld] = [stateOf(row), heldLink(hub, id)];
    let link = hub.links.get(id);
    if (!(link instanceof RemoteLink && link.replica === holder)) {
      link?.drop();
      hub.links.delete(id);
      link = holder && state ? new RemoteLink(row, state, holder, this.tell) : undefined;
    }
    if (!link || !state) return;
    Object.assign(link, { device: row, state, repositories: new Map(JSON.parse(row.repositories ?? '[]')) });
    hub.links.set(id, link);
    const intakes = intakesOf(hub, id);
    for (const intake of intakes) intake.discard();
    // A turn may have been claimed here for a connection that was already dead.
    if (wasHeld || intakes.length > 0) this.tell({ type: 'nudge', device: id });
  }

  /** Of one replica, or of all. */
  forget(replica?: number): void {
    for (const [id, link] of this.hub.links) {
      if (!(link instanceof RemoteLink) || link.replica !== (replica ?? link.replica)) continue;
      link.drop();
      this.hub.links.delete(id);
    }
  }
}
