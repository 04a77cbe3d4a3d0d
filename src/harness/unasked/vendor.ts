import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { outputOf } from '../../process/output.ts';
import { Failure } from '../../protocol/failure.ts';
import { HARNESSES } from '../../protocol/harnesses.ts';
import type { Mend } from '../../protocol/lanes.ts';
import type { Setup } from '../driver.ts';
import { type Found, isOlder, type Located, locate, notFound } from '../locate.ts';

const TIMEOUT_MS = 10_000;

export interface Vendor {
  id: Located;
  minVersion: string;
  /** The command that updates it. */
  update: string;
  /** Its whole environment, with its settings moved to `folder`. */
  envFor(folder: string): Record<string, string>;
}

/** `path` is real. */
export type Program = Found & { version: string };

/** A program that only its vendor's installer brings. */
export class VendorProgram {
  #known: Program | undefined;

  constructor(
    private readonly vendor: Vendor,
    private readonly setup: Setup,
  ) {}

  /** Looks afresh. Never rejects. */
  async find(): Promise<Program | Mend> {
    const { id, minVersion, update } = this.vendor;
    let problem = notFound(id, HARNESSES[id].label);
    this.#known = undefined;
    for (const found of locate(id, this.setup)) {
      const path = await realpath(found.path).catch(() => found.path);
      const version = /\d+\.\d+\.\d+/.exec(await this.ask(path, ['--version']))?.[0];
      if (version && !isOlder(version, minVersion)) {
        this.#known = { ...found, path, version };
        return this.#known;
      }
      problem = { message: `${found.path} is not ${HARNESSES[id].label} ${minVersion} or newer.`, command: update };
    }
    return problem;
  }

  /** The one last found, unless an update has removed it. Rejects with a Failure when there is none. */
  async path(): Promise<string> {
    const known = this.#known && (await realpath(this.#known.path).catch(() => undefined));
    if (known) return known;
    const found = await this.find();
    if ('message' in found) throw new Failure('harness_missing', found.message);
    return found.path;
  }

  /** What a short command prints, as plain text, and nothing if it cannot run. */
  async ask(file: string, args: string[]): Promise<string> {
    const cwd = await mkdtemp(join(this.setup.scratch, `${this.vendor.id}-`)).catch(() => undefined);
    if (!cwd) return '';
    const output = await outputOf({ file, args, cwd, env: this.vendor.envFor(cwd) }, TIMEOUT_MS).catch(() => undefined);
    await rm(cwd, { recursive: true, force: true }).catch(() => {});
    return stripVTControlCharacters(output?.stdout ?? '');
  }
}
