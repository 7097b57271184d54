import { z } from 'zod';

/** The settings that only an `hcp:` source has. */
export const hcpSourceFields = {
  hcp: z.string().min(1).describe('An HCP Terraform or Terraform Enterprise organization'),
};
