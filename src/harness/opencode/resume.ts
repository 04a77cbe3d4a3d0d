import { Failure } from '../../protocol/failure.ts';
import { textOf } from '../fields.ts';
import { type Api, ApiError } from './api.ts';

/** The id of the session to resume, once it is known to exist, or else of a new one. Either gets these `rules`. */
export async function sessionOn(api: Api, resume: string | undefined, rules?: object[]): Promise<string> {
  // Without a title, OpenCode would ask a model for one.
  if (!resume) return textOf((await api.call('POST /session', { title: 'Gangway', permission: rules })).id);
  const lost = new Failure('session_lost', `OpenCode has no session ${resume}.`);
  if (!/^ses_\w+$/.test(resume)) throw lost;
  await api.call(`GET /session/${resume}`).catch((error) => {
    throw error instanceof ApiError && error.status === 404 ? lost : error;
  });
  if (rules) await api.call(`PATCH /session/${resume}`, { permission: rules });
  return resume;
}
