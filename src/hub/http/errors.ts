import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { Failure } from '../../protocol/failure.ts';
import type { Hub } from '../hub.ts';
import { isOutage } from '../operations/outage.ts';

const STATUS: Record<string, number> = {
  invalid_request: 400,
  unauthenticated: 401,
  link_expired: 401,
  over_budget: 402,
  forbidden: 403,
  deactivated: 403,
  wrong_host: 403,
  wrong_origin: 403,
  not_found: 404,
  unknown_agent: 404,
  name_taken: 409,
  settled: 409,
  conflict: 409,
  checkout_busy: 409,
  unpushed: 409,
  archived: 409,
  not_in_room: 403,
  too_many: 429,
  job_limit: 429,
  not_ended: 409,
  key_reused: 409,
  too_large: 413,
  wrong_protocol: 426,
  queue_full: 429,
  hop_limit: 429,
  history_off: 409,
  internal: 500,
  unavailable: 503,
  device_offline: 503,
};

export function sendError(hub: Hub, error: Error, request: FastifyRequest, reply: FastifyReply): void {
  const { code, message } = error instanceof Failure ? error : translate(hub, error, request);
  if (code === 'unavailable') reply.header('retry-after', '1');
  reply
    .code(STATUS[code] ?? 422)
    .type('application/json')
    .send({ error: { code, message } });
}

function translate(hub: Hub, error: Partial<FastifyError>, request: FastifyRequest): Failure {
  if (error.statusCode === 413) {
    const mebibytes = request.routeOptions.bodyLimit / 2 ** 20;
    return new Failure('too_large', `The body is over the limit of ${mebibytes} MiB. Send less.`);
  }
  if (error.statusCode && error.statusCode < 500) return new Failure('invalid_request', `${error.message}.`);
  hub.log.error({ err: error, route: request.routeOptions.url }, 'request failed');
  if (hub.cluster && (!hub.cluster.ready || isOutage(error)))
    return new Failure('unavailable', 'The hub cannot reach its database. Try again in a moment.');
  return new Failure('internal', 'The hub could not do that; its log has the cause. Try again.');
}
