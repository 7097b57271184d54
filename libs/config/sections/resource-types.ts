import { z } from 'zod';

const patterns = (meaning: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(z.string().min(1).max(200)).optional().describe(meaning);
const Children = z.record(z.string(), z.array(z.string())).optional();

/** Added to the built-in knowledge of types. `*` stands for anything. */
export const ResourceTypes = z.strictObject({
  stateful: patterns('Types that lose data when destroyed'),
  statefulTags: patterns('KEY=VALUE tags or labels that make any resource stateful'),
  traffic: patterns('Types that interrupt traffic when destroyed'),
  replaceable: patterns('Types whose replacement is routine'),
  guards: patterns('Types that protect or log, so that losing one is an exposure'),
  local: patterns('Types that live in state or on the machine that applies, not in a cloud'),
  goneIfDenied: patterns('Types that the provider reports as deleted when it may not read them'),
  openings: patterns('TYPE.ATTRIBUTE where an added or changed entry grants access'),
  safeguards: patterns('TYPE.ATTRIBUTE that is an exposure when turned off'),
  publicSwitches: patterns('TYPE.ATTRIBUTE that is an exposure when turned on'),
  defaults: z
    .record(
      z.string().regex(/^[\w-]+(?:\.[\w-]+)+$/, 'Write TYPE.ATTRIBUTE, with no *'),
      z.union([z.boolean(), z.string(), z.number()]),
    )
    .optional()
    .describe('TYPE.ATTRIBUTE, to what a new object has there if its code says nothing'),
  volatile: patterns('TYPE.ATTRIBUTE that the cloud changes for its own bookkeeping'),
  elastic: patterns('TYPE.ATTRIBUTE that the cloud scales, patches or renews'),
  neverEmpty: patterns('TYPE.ATTRIBUTE that the cloud always has, so that an empty one is a failed read'),
  mirrors: Children.describe(
    'TYPE.ATTRIBUTE of a parent, to the child types that it lists. With .FIELD, entries match by that field alone',
  ),
  delegated: Children.describe('TYPE.ATTRIBUTE of a parent, to the types of child that set it as a whole'),
});
