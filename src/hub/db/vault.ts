import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';
import { KEY_BYTES, seal, type Use, unseal } from './cipher.ts';

/** Encrypts secrets under a key that is kept apart from the database, and made when first needed. */
export class Vault {
  private master?: Buffer;

  constructor(private readonly file: string) {}

  seal(secret: string, use: Use): string {
    return seal(this.key() ?? this.keep(randomBytes(KEY_BYTES)), secret, use);
  }

  /** Undefined if the file is not the one that it was sealed under, or the use is another. */
  open(sealed: string, use: Use): string | undefined {
    const master = this.key();
    return master && unseal(master, sealed, use);
  }

  key(): Buffer | undefined {
    try {
      const master = this.master ?? readFileSync(this.file);
      if (master.length === KEY_BYTES) this.master = master;
    } catch (error) {
      if (codeOf(error) !== 'ENOENT')
        throw new Failure(
          'internal',
          `The hub cannot read its fuel.key (${codeOf(error) ?? messageOf(error)}). Check that file.`,
        );
    }
    return this.master;
  }

  keep(master: Buffer): Buffer {
    writeFileAtomic.sync(this.file, master, { mode: 0o600 });
    this.master = master;
    return master;
  }
}
