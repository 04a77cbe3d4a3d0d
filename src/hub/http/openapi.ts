import * as z from 'zod';
import { API } from '../../protocol/api.ts';
import { API_ROOT } from '../../protocol/client.ts';
import type { Route } from '../../protocol/route.ts';

const BYTES = { 'application/octet-stream': {} };
const ErrorAnswer = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

export function describeApi(version: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [key, route] of Object.entries<Route>(API)) {
    const [method = '', path = ''] = key.replace(':id', '{id}').split(' ');
    paths[API_ROOT + path] = { ...paths[API_ROOT + path], [method.toLowerCase()]: operation(path, route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Gangway', version },
    security: [{ bearer: [] }],
    components: {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
      responses: { Error: { description: 'The cause and its mend', content: json(ErrorAnswer, 'output') } },
    },
    paths,
  };
}

function operation(path: string, route: Route): object {
  const text = { type: 'string' };
  const query = route.query && z.toJSONSchema(route.query, { io: 'input' });
  const requestBody = route.transfer === 'upload' ? BYTES : route.body && json(route.body, 'input');
  const answer = json(route.answer, 'output', route.transfer === 'events' ? 'text/event-stream' : undefined);
  return {
    summary: route.summary,
    tags: [path.split('/')[1]],
    security: route.callers === 'anyone' ? [] : undefined,
    parameters: [
      ...(path.includes('{id}') ? [{ name: 'id', in: 'path', required: true, schema: text }] : []),
      ...(route.idempotent ? [{ name: 'Idempotency-Key', in: 'header', schema: text }] : []),
      ...(route.transfer === 'events' ? [{ name: 'Last-Event-ID', in: 'header', schema: text }] : []),
      ...Object.entries(query?.properties ?? {}).map(([name, schema]) => ({
        name,
        in: 'query',
        required: query?.required?.includes(name),
        schema,
      })),
    ],
    requestBody: requestBody && { required: true, content: requestBody },
    responses: {
      200: { description: 'Success', content: route.transfer === 'download' ? BYTES : answer },
      default: { $ref: '#/components/responses/Error' },
    },
  };
}

function json(schema: z.ZodType, io: 'input' | 'output', mediaType = 'application/json'): object {
  return { [mediaType]: { schema: { ...z.toJSONSchema(schema, { io }), $schema: undefined } } };
}
