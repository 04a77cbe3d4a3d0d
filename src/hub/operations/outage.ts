import type { Logger } from 'pino';
import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';

const QUIET_MS = 30_000;
/** The network's; then PostgreSQL's for a broken connection, a shutdown, a full server, a timeout and a standby. */
const CODES =
  /^(ECONN(REFUSED|RESET|ABORTED)|EPIPE|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|ENOTFOUND|EAI_AGAIN|08\w{3}|57P0\d|53300|25P03|25006)$/;
/** The driver gives its own errors no code. */
const MESSAGES =
  /^(Connection terminated|timeout exceeded when trying to connect|timeout expired|Query read timeout|Client .* not queryable)/;

/** Whether a query failed for want of PostgreSQL, and not for a fault of its own. */
export function isOutage(error: unknown): boolean {
  return !(error instanceof Failure) && (CODES.test(codeOf(error) ?? '') || MESSAGES.test(messageOf(error)));
}

/** When PostgreSQL goes, every request, link and turn fails alike. This log has one line for them all. */
export function quietInOutages(log: Logger): Logger {
  let failures = 0;
  let saidAt = -QUIET_MS;
  const quiet = log.child({});
  quiet.error = (facts: unknown, message?: string) => {
    const err = facts instanceof Object && 'err' in facts ? facts.err : undefined;
    if (!isOutage(err)) return log.error(facts, message);
    failures++;
    if (performance.now() - saidAt < QUIET_MS) return;
    log.error({ cause: messageOf(err) || codeOf(err), failures }, message);
    [failures, saidAt] = [0, performance.now()];
  };
  return quiet;
}
