import type { Rights } from '../driver.ts';
import { mayUse, type Tool } from '../unasked/rights.ts';

const PERMISSIONS: Record<string, Tool[]> = {
  read: ['Read'],
  edit: ['Edit', 'Write'],
  glob: ['Glob'],
  grep: ['Grep'],
  webfetch: ['WebFetch'],
  websearch: ['WebSearch'],
};

/**
 * For a session on the person's own server, where the last rule that matches decides. Left off: the shell, which does
 * not ask about every command and has the server's password; sub-agents, which do not inherit these rules; and the
 * server's own tools, which need not ask at all.
 *
 * An "always allow" from another session outranks `ask`. So a tool that the rights rule out is not offered, and a path
 * outside the folder asks under a permission of its own.
 */
export function rulesFor(rights: Rights): object[] {
  const usable = Object.entries(PERMISSIONS).filter(([, tools]) => tools.some((tool) => mayUse(rights, tool)));
  return Object.entries({
    deny: ['*'],
    ask: [...usable.map(([name]) => name), 'todowrite', 'external_directory'],
    allow: ['question', 'invalid'],
  }).flatMap(([action, names]) => names.map((permission) => ({ permission, pattern: '*', action })));
}
