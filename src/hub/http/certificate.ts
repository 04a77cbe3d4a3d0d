import { createPrivateKey, X509Certificate } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import writeFile from 'write-file-atomic';
import { makePrivateFolder } from '../../home/paths.ts';
import { pinOf } from '../../home/pin.ts';
import { DAY_MS } from '../../protocol/days.ts';
import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';

const LOOK_MS = 1_000;

export interface Certificate {
  pem: { cert: string; key: string };
  /** The first host name that it was issued for, other than a wildcard. */
  name: string | undefined;
  pin: string;
}

export interface CertificateFiles {
  cert: string;
  key: string;
}

/** The hub's own certificate, made on first use. Devices pin its key, so it is never replaced. */
export async function ownCertificate(folder: string, names: string[]): Promise<Certificate> {
  // One file for both, so that a crash cannot leave a key without its certificate.
  const path = join(makePrivateFolder(folder), 'hub.pem');
  if (!existsSync(path)) await writeFile(path, await makeCertificate(names), { mode: 0o600 });
  try {
    return readCertificate({ cert: path, key: path });
  } catch {
    throw bad(`${path} cannot be used. Restore it from a copy, or remove it and pair every device again.`);
  }
}

async function makeCertificate(names: string[]): Promise<string> {
  const { generate } = await import('selfsigned');
  const made = await generate([{ name: 'commonName', value: 'Gangway hub' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - DAY_MS),
    notAfterDate: new Date(Date.now() + 20 * 365 * DAY_MS),
    extensions: [
      { name: 'basicConstraints', cA: false },
      { name: 'extKeyUsage', serverAuth: true },
      {
        name: 'subjectAltName',
        altNames: names.map((value) => (isIP(value) ? { type: 7, ip: value } : { type: 2, value })),
      },
    ],
  });
  return `${made.private.trim()}\n${made.cert.trim()}\n`;
}

export function readCertificate(files: CertificateFiles): Certificate {
  const pem = { cert: read(files.cert), key: read(files.key) };
  const leaf = attempt(
    () => new X509Certificate(pem.cert),
    () => `${files.cert} holds no PEM certificate. Give --tls-cert the chain, such as fullchain.pem.`,
  );
  const key = attempt(
    () => createPrivateKey(pem.key),
    () => `${files.key} holds no PEM private key without a passphrase. Give --tls-key one, such as privkey.pem.`,
  );
  if (!leaf.checkPrivateKey(key))
    throw bad(`${files.key} is not the key of ${files.cert}. Give the key it was issued for.`);
  if (Date.parse(leaf.validTo) < Date.now()) throw bad(`${files.cert} expired on ${leaf.validTo}. Renew it.`);
  attempt(
    () => createSecureContext(pem),
    (cause) => `${files.cert} cannot be served (${cause}). Have it issued again.`,
  );
  return { pem, name: /(?:^|, )DNS:([\w.-]+)(?:,|$)/.exec(leaf.subjectAltName ?? '')?.[1], pin: pinOf(leaf) };
}

/** Calls back soon after it starts and after each change. It polls: renewals swap links and folders, which watchers miss. */
export function watchCertificate(files: CertificateFiles, changed: () => void): () => void {
  let seen: string | undefined;
  const timer = setInterval(() => {
    const now = [files.cert, files.key].map(stampOf).join();
    if (now !== seen) changed();
    seen = now;
  }, LOOK_MS).unref();
  return () => clearInterval(timer);
}

function stampOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return '';
  }
}

function read(path: string): string {
  return attempt(
    () => readFileSync(path, 'utf8'),
    (cause) => `${path} cannot be read (${cause}). Check the path, and that this user may read it.`,
  );
}

function attempt<T>(work: () => T, explain: (cause: string) => string): T {
  try {
    return work();
  } catch (error) {
    throw bad(explain(codeOf(error) ?? messageOf(error)));
  }
}

const bad = (message: string) => new Failure('bad_certificate', message);
