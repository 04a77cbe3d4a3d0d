import * as z from 'zod';
import { API } from '../src/protocol/api.ts';
import type { Route } from '../src/protocol/route.ts';
import { code, GENERATED, table } from './reference-markdown.ts';

const INTRO = `All paths are under \`/api/v1\`. [HTTP API](../api.md) has the conventions, and \`GET /api/v1/openapi.json\` the full schemas.
\`?\` marks a field that may be left out.

A *person* calls with a session or an API token, within their [role](../workspaces.md#roles) and what they may read.
A *turn* calls with its own token. A call for *anyone* takes no token.`;

export function apiReference(): string {
  const groups = new Map<string, string[][]>();
  for (const [key, route] of Object.entries<Route>(API)) {
    const group = key.split('/')[1] ?? '';
    const row = [code(key), route.summary, route.callers ?? 'person', takes(route), answers(route)];
    groups.set(group, [...(groups.get(group) ?? []), row]);
  }
  const sections = [...groups.keys()]
    .sort()
    .map((group) => `## /${group}\n\n${table(['Call', 'Does', 'Who', 'Takes', 'Answers'], groups.get(group) ?? [])}`);
  return `${['# Calls', GENERATED, INTRO, ...sections].join('\n\n')}\n`;
}

function takes(route: Route): string {
  return [
    route.query && `query ${shape(route.query, 'input')}`,
    route.body && `body ${shape(route.body, 'input')}`,
    route.transfer === 'upload' && 'bytes',
    route.idempotent && code('Idempotency-Key'),
  ]
    .filter(Boolean)
    .join('; ');
}

function answers(route: Route): string {
  if (route.transfer === 'download') return 'bytes';
  return route.transfer === 'events' ? 'server-sent events' : shape(route.answer, 'output');
}

function shape(schema: z.ZodType, io: 'input' | 'output'): string {
  return fields(z.toJSONSchema(schema, { io }), io === 'input');
}

function fields(schema: z.core.JSONSchema.JSONSchema, withChoices: boolean): string {
  const forms = schema.anyOf ?? schema.oneOf;
  if (forms) return forms.map((form) => fields(form, withChoices)).join(' or ');
  if (!schema.properties) return 'JSON';
  const names = Object.entries(schema.properties).map(([name, field]) => {
    const choices = withChoices && typeof field === 'object' && (field.const ? [field.const] : field.enum);
    return `${name}${schema.required?.includes(name) ? '' : '?'}${choices ? `: ${choices.join('|')}` : ''}`;
  });
  return code(`{${names.join(', ')}}`);
}
