import * as z from 'zod';
import { KNOWN_HARNESSES } from './harnesses.ts';
import { LIMITS } from './limits.ts';

/** The kinds of model API for which a hub can hold a key. */
export const Provider = z.enum(['anthropic', 'openai']);
export type Provider = z.infer<typeof Provider>;

export const Fuel = z.enum(['local', 'hub']);
export type Fuel = z.infer<typeof Fuel>;

export const HarnessId = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z][a-z0-9-]{0,39}$/, 'is not the name of a harness')
  .describe(`${KNOWN_HARNESSES.join(', ')}, or the name of an ACP command in the device's config.`);
export type HarnessId = z.infer<typeof HarnessId>;

export const ModelId = z
  .string()
  .trim()
  .regex(/^\w[\w.:/@[\]-]{0,199}$/, 'is not a model name');

export const Choice = z.strictObject({
  harness: HarnessId,
  model: ModelId.nullable().default(null).describe("Null takes the harness's default."),
});
export type Choice = z.infer<typeof Choice>;

export const Model = z.object({ id: z.string().max(200), label: z.string().max(200) });
export type Model = z.infer<typeof Model>;

/** What is wrong, and the command that mends it. */
export const Mend = z.object({
  message: z.string().max(LIMITS.reasonChars),
  command: z.string().max(LIMITS.reasonChars).nullable(),
});
export type Mend = z.infer<typeof Mend>;

/** One period of a subscription's allowance, as the provider last told it. */
export const Quota = z.object({
  name: z.string().max(50).describe('Such as "5 hours" or "week".'),
  usedPercent: z.int().min(0).max(100),
  resetsAt: z.int().nullable(),
});
export type Quota = z.infer<typeof Quota>;

/** One harness on one device. */
export const Lane = z.object({
  harness: HarnessId,
  label: z.string().max(100),
  state: z.enum(['online', 'offline', 'cooling']),
  enabled: z.boolean().describe("Its owner's switch. An enabled lane is offline only for a `problem`."),
  found: z.boolean().describe('The program is on the device.'),
  version: z.string().max(100).nullable(),
  source: z
    .enum(['own', 'bundled', 'installed'])
    .nullable()
    .describe("The person's own, the one that Gangway brings, or one from `gangway harness install`."),
  loggedIn: z.boolean(),
  fuel: Fuel,
  providers: z.array(Provider).describe('Those through which it can take hub fuel.'),
  tested: z.boolean().describe('False: its driver has not been run against the real program.'),
  models: z.array(Model).max(200).describe('Empty unless it is online.'),
  quotas: z.array(Quota).max(10),
  until: z.int().nullable().describe('When it stops cooling down.'),
  problem: Mend.nullable().describe('Why the lane is not online, and the command that mends it.'),
  exposure: z
    .string()
    .max(LIMITS.reasonChars)
    .nullable()
    .describe("Set when an agent's commands can read the model login: how, and what would keep it from them."),
});
export type Lane = z.infer<typeof Lane>;

/** Without `harnesses`, it holds for every lane of the device. */
export const LaneChange = z.strictObject({
  harnesses: z.array(HarnessId).min(1).max(50).optional(),
  online: z.boolean().optional(),
  fuel: Fuel.optional(),
});
export type LaneChange = z.infer<typeof LaneChange>;
