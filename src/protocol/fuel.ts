import * as z from 'zod';
import { Provider } from './lanes.ts';
import { Empty, workspace } from './request-fields.ts';
import type { Route } from './route.ts';

export const MAX_KEY_CHARS = 4_000;

/** A provider key that a hub holds. The key itself is never given out. */
export const FuelKey = z.object({
  provider: Provider,
  url: z.string(),
  hint: z.string().describe('Its last four characters. Empty for a short key, and for a member.'),
  problem: z.string().nullable().describe('Why the hub cannot use it, and the mend.'),
  createdAt: z.int(),
});
export type FuelKey = z.infer<typeof FuelKey>;

export const NewFuelKey = z.strictObject({
  key: z
    .string()
    .trim()
    // The gateway masks the key in answers, and would mangle them if it were a common word.
    .min(8, 'is under 8 characters. For a provider that takes no key, make up a long one')
    .max(MAX_KEY_CHARS)
    .regex(/^[!-~]*$/, 'has a space, a line break or a character that is not ASCII. Give the key alone'),
  url: z
    .string()
    .trim()
    .max(500)
    .optional()
    .describe("The base URL, as the provider's SDK takes it. Defaults to the stored one, or else the provider's own."),
});

export const FUEL_API = {
  'GET /fuel': {
    summary: "A workspace's provider keys, without the keys themselves",
    query: z.object({ workspace }),
    answer: z.object({ keys: z.array(FuelKey) }),
  },
  'PUT /fuel/:id': {
    summary: 'Store the key for `anthropic` or `openai`, or replace it; for admins',
    body: NewFuelKey.extend({ workspace }),
    answer: FuelKey,
  },
  'DELETE /fuel/:id': { summary: "Remove a provider's key; for admins", query: z.object({ workspace }), answer: Empty },
} as const satisfies Record<string, Route>;
