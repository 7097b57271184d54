import { childOf, textOf } from '#formats/json';
import type { ProviderHooks } from '../provider-hooks.ts';
import { AWS_LINKS, AWS_LISTS } from './children.ts';
import { awsEntryKind } from './entries.ts';
import { locatorOf } from './locator.ts';
import { awsCommands } from './revert-commands.ts';
import { opensRoute } from './routes.ts';
import { partsOfArn } from './spellings.ts';

const GLOBAL_TYPE = /^aws_(?:iam|cloudfront|organizations|route53(?!_resolver))_/;
const EC2_WITHOUT_ARN =
  /^aws_(?:route$|(?:main_)?route_table|security_group|vp[cn]_|network_|nat_|eip|volume_|ebs_)/;
/** AWS objects whose `id` is a name that the user chose, and that another account or region can use too. */
const NAMED_TYPE = /^aws_(?:iam|autoscaling|opensearch|elasticsearch)_/;

export const AWS_HOOKS: ProviderHooks = {
  locatorOf,
  revertCommands: awsCommands,
  opensRoute,
  links: AWS_LINKS,
  lists: AWS_LISTS,
  entryKind: awsEntryKind,
  accountOf({ subjects, usual, written }, { input }) {
    const caller = subjects.find(({ type }) => type === 'aws_caller_identity')?.actual ?? null;
    const role = /^arn:[\w-]+:iam::(\d{12}):/.exec(written('assume_role', 0, 'role_arn'))?.[1];
    return textOf(childOf(caller, 'account_id')) || (usual ?? role ?? input.accountId ?? null);
  },
  accountAdvice: 'With aws.accountId set for the account, a scan can tell this from a real deletion.',
  isGlobal: (type) => GLOBAL_TYPE.test(type),
  hasUniqueIds: (type) => !NAMED_TYPE.test(type),
  serviceOf: (type, values) =>
    partsOfArn(childOf(values, 'arn')).service || (EC2_WITHOUT_ARN.test(type) ? 'ec2' : null),
};
