import type { Logger } from 'pino';
import { messageOf } from '../../protocol/failure.ts';
import type { FoundHub } from '../../protocol/network.ts';

/** A service may start before its network, and a laptop moves. Node has no event for either. */
const FOLLOW_MS = 15_000;

interface Place {
  port: number;
  listensOn(address: string): boolean;
  /** The hub's URL for the network of that address. */
  urlAt(address: string): string;
}

/** A hub's use of mDNS, on the networks where it listens. Nothing that goes wrong here stops the hub. */
export class Discovery {
  /** By address: what withdraws its announcement. */
  private readonly announced = new Map<string, () => Promise<void>>();
  private readonly timer = setInterval(() => this.follow(), FOLLOW_MS).unref();
  private following = Promise.resolve();
  private looking?: Promise<FoundHub[]>;
  private warned = false;

  constructor(
    private readonly place: Place,
    private readonly log: Logger,
  ) {
    this.follow();
  }

  /** Callers at the same time share one look. */
  look(): Promise<FoundHub[]> {
    this.looking ??= this.load()
      .then(({ findHubs, addresses }) => findHubs(addresses))
      .finally(() => {
        this.looking = undefined;
      });
    return this.looking;
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.following;
    await this.withdraw([]).catch(this.failed);
  }

  private follow(): void {
    const { port, urlAt } = this.place;
    this.following = this.following
      .then(async () => {
        const { announceHub, addresses } = await this.load();
        await this.withdraw(addresses);
        for (const at of addresses)
          if (!this.announced.has(at)) this.announced.set(at, announceHub(at, port, urlAt(at), this.failed));
      })
      .catch(this.failed);
  }

  private async withdraw(except: string[]): Promise<void> {
    for (const [address, withdraw] of this.announced) {
      if (except.includes(address)) continue;
      this.announced.delete(address);
      await withdraw();
    }
  }

  private readonly failed = (error: unknown): void => {
    if (!this.warned) this.log.warn({ cause: messageOf(error) }, 'cannot announce the hub by mDNS; join with --url');
    this.warned = true;
  };

  private async load() {
    const { announceHub, findHubs, networkAddresses } = await import('../../home/mdns.ts');
    return { announceHub, findHubs, addresses: networkAddresses().filter(this.place.listensOn) };
  }
}
