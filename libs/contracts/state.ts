import { z } from 'zod';

export const StateHeader = z.object({
  location: z.string().describe('Where the state lives, without credentials; equal for one state'),
  serial: z.number(),
  lineage: z.string(),
  engineVersion: z.string().nullable(),
  resourceCount: z.number().nullable().describe('Managed instances; null when the state is encrypted'),
  writtenAt: z.iso.datetime().nullable(),
  writtenBy: z.string().nullable().describe('Where the backend records it'),
  outsideRun: z.boolean().describe('The backend says that no run of its own wrote this state'),
});
export type StateHeader = z.infer<typeof StateHeader>;
