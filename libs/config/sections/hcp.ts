import { z } from 'zod';
import { Duration } from '../duration.ts';
import { Globs } from './workspaces.ts';

export const HCP_HOST = 'app.terraform.io';

const Text = z.string().trim().min(1);

/** The settings that only an `hcp:` source has. */
export const hcpSourceFields = {
  hcp: Text.describe('An HCP Terraform or Terraform Enterprise organization'),
  hostname: z
    .string()
    .regex(/^[\w.-]+(:\d+)?$/, 'expected a host name without https://, such as tfe.example.com')
    .optional()
    .describe(`For Terraform Enterprise. By default, ${HCP_HOST}`),
  token: Text.optional().describe(
    'A team token, as ${NAME}. By default, the one that the Terraform CLI would use',
  ),
  projects: z
    .union([Text, z.array(Text)])
    .optional()
    .describe('Only the workspaces in these projects'),
  tags: z
    .union([Text, z.array(Text)])
    .optional()
    .describe('Only the workspaces with all of these tags, as NAME or KEY=VALUE'),
  names: Globs.optional().describe('Only the workspaces whose names match'),
  assessmentMaxAge: Duration.optional().describe(
    'An older health assessment is not used. By default, 24h; 0s uses none',
  ),
  runTask: z
    .strictObject({
      hmacKey: Text.describe("The run task's HMAC key, as ${NAME}"),
      policy: Text.optional().describe("The gate's policy file, relative to this file"),
    })
    .optional()
    .describe('Answers the run task at /hooks/hcp with the gate'),
};
