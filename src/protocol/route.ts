import type * as z from 'zod';

export interface Route {
  summary: string;
  /** Who may call it: a person unless it says otherwise. */
  callers?: 'anyone' | 'turn' | 'person or turn';
  query?: z.ZodObject;
  body?: z.ZodType;
  /** Bytes or an event stream in place of JSON. */
  transfer?: 'upload' | 'download' | 'events';
  /** Takes an Idempotency-Key header. */
  idempotent?: true;
  answer: z.ZodType;
}
