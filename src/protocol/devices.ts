import * as z from 'zod';
import { LaneChange } from './lanes.ts';
import { Empty, Ref, workspace } from './request-fields.ts';
import type { Route } from './route.ts';
import { Device, Join } from './views.ts';

const Label = z
  .string()
  .trim()
  .min(1)
  .max(64)
  .regex(/^[^\p{Cc}\p{Cs}\p{Bidi_Control}]*$/u, 'has a control character');
const Slots = z.int().min(1).max(256);
const Paired = z.object({ pairing: z.string(), device: Device });

export const DEVICE_API = {
  'GET /devices': {
    summary: "The devices of a workspace's members",
    query: z.object({ workspace }),
    answer: z.object({ devices: z.array(Device) }),
  },
  'POST /devices': {
    summary: 'Register a device; its pairing string is shown once',
    body: z.strictObject({ label: Label }),
    answer: Paired,
  },
  'POST /devices/:id/pairing': {
    summary: 'Make a new pairing string; the old token works until that is used',
    answer: Paired,
  },
  'PATCH /devices/:id': {
    summary: 'Rename, deactivate or reactivate a device, or cap its slots',
    body: z.strictObject({ label: Label, active: z.boolean(), slotLimit: Slots.nullable() }).partial(),
    answer: Device,
  },
  'DELETE /devices/:id': { summary: 'Remove a device and stop its turns; its agents stay, to be moved', answer: Empty },
  'POST /joins': {
    summary: 'Ask to join as a device, with the hash of a token of its own making',
    callers: 'anyone',
    body: z.strictObject({
      label: Label,
      platform: z.string().regex(/^\w{1,20}$/),
      slots: Slots,
      workspace: Ref.optional(),
      tokenHash: z.string().regex(/^[\w-]{43}$/),
    }),
    answer: z.object({ code: z.string(), approveUrl: z.string(), expiresAt: z.int() }),
  },
  'POST /joins/wait': {
    summary: 'Wait, up to 25 s, for someone to approve the join',
    callers: 'anyone',
    body: z.strictObject({ token: z.string().max(100) }),
    answer: z.object({
      state: z.enum(['waiting', 'approved', 'gone']),
      label: z.string().optional(),
      owner: z.string().optional(),
    }),
  },
  'GET /joins/:id': { summary: 'The join with this code', answer: Join },
  'POST /joins/:id/approve': {
    summary: 'Approve a join, and become the owner of the device',
    body: z.strictObject({ label: Label, slots: Slots }).partial(),
    answer: Device,
  },
  'DELETE /joins/:id': { summary: 'Refuse a join', answer: Empty },
  'POST /devices/:id/probe': { summary: 'Have a device look for its harnesses again', answer: Device },
  'PATCH /devices/:id/lanes': {
    summary: 'Bring lanes online or take them offline, or set their fuel',
    body: LaneChange,
    answer: Device,
  },
} as const satisfies Record<string, Route>;
