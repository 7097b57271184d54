import { z } from 'zod';
import { FileLocation, Severity } from './finding.ts';
import { Result } from './result.ts';

export const GateRule = z.enum([
  'plan-errored',
  'plan-incomplete',
  'hold',
  'wrong-account',
  'stateful',
  'address-change',
  'index-shift',
  'provider-replacement',
  'unfamiliar-action',
  'no-destroy',
  'no-replace',
  'max-changes',
  'approved-providers',
  'lock-file-unchanged',
  'no-mixed-upgrade',
  'no-failing-checks',
  'vcs-only',
]);
export type GateRule = z.infer<typeof GateRule>;

export const Violation = z.object({
  rule: GateRule,
  severity: Severity,
  address: z.string().nullable().describe('A resource or a check; null for the plan as a whole'),
  message: z.string(),
  location: FileLocation.nullable().describe('Relative to the root module'),
});
export type Violation = z.infer<typeof Violation>;

export const WaivedViolation = Violation.extend({
  exception: z.object({ name: z.string(), approver: z.string(), expires: z.iso.date() }),
});
export type WaivedViolation = z.infer<typeof WaivedViolation>;

/** What `gate` prints: the plan's result, and the verdict on it. */
export const GateResult = Result.extend({
  verdict: z.enum(['pass', 'refused']),
  environment: z.string().nullable(),
  violations: z.array(Violation).describe('Worst first'),
  waived: z.array(WaivedViolation),
});
export type GateResult = z.infer<typeof GateResult>;
