import { codeOf, Failure, messageOf } from '../protocol/failure.ts';

/** The step of making a connection that failed. */
export type Step = 'name' | 'connection' | 'proxy' | 'certificate';

export class Unreachable extends Failure {
  constructor(
    readonly step: Step,
    message: string,
  ) {
    super('unreachable', message);
  }
}

const causeOf = (error: unknown): string => codeOf(error) ?? messageOf(error);

export function cannotConnect(url: URL, error: unknown): Unreachable {
  const cause = causeOf(error);
  if (cause === 'ENOTFOUND' || cause.startsWith('EAI_')) {
    return new Unreachable(
      'name',
      `DNS has no address for ${url.hostname}. Check the name, and this computer's network.`,
    );
  }
  const message =
    cause === 'ECONNREFUSED'
      ? `${url.origin} refuses the connection. Start the hub, or see \`gangway status\` on its computer.`
      : `${url.origin} does not answer (${cause}). Check this computer's network, and the hub's firewall.`;
  return new Unreachable('connection', message);
}

export function cannotShakeHands(url: URL, error: unknown): Unreachable {
  const cause = causeOf(error);
  if (!/^(ERR_SSL_|EPROTO$)/.test(cause)) {
    return new Unreachable(
      'certificate',
      `${url.origin} does not answer the TLS handshake (${cause}). Check that the hub runs, and that no firewall on the way inspects TLS.`,
    );
  }
  const mend = cause.includes('ALERT')
    ? `Check that its server has a certificate for ${url.hostname}`
    : 'Check the port, and that the hub or its proxy serves TLS there';
  return new Unreachable('certificate', `${url.origin} offers no TLS (${cause}). ${mend}.`);
}

export function untrusted(url: URL, cause: string): Unreachable {
  const problem =
    cause === 'ERR_TLS_CERT_ALTNAME_INVALID'
      ? `is not for ${url.hostname}. Use the name that it was issued for`
      : /^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/.test(cause)
        ? "is out of date. Renew it, or set this computer's clock"
        : `is not trusted (${cause}). Name its authority's PEM file in NODE_EXTRA_CA_CERTS, or pair this device again`;
  return new Unreachable('certificate', `The certificate of ${url.origin} ${problem}.`);
}

export function wrongKey(url: URL): Unreachable {
  return new Unreachable(
    'certificate',
    `${url.origin} does not have the key that was pinned, so it was sent nothing. If the hub's certificate was replaced, pair this device again; if not, something else answers there.`,
  );
}

export function lostHub(url: string, error: unknown): Unreachable {
  return new Unreachable('connection', `Lost the hub at ${url} (${causeOf(error)}). See \`gangway status\`.`);
}
