// What the AWS provider has no list for, or lists only in part, by reading secrets, or with a call for each object.
import { AutoScalingClient, paginateDescribeAutoScalingGroups } from '@aws-sdk/client-auto-scaling';
import {
  CloudFormationClient,
  paginateDescribeStacks,
  paginateListStackResources,
} from '@aws-sdk/client-cloudformation';
import { DynamoDBClient, ListTagsOfResourceCommand } from '@aws-sdk/client-dynamodb';
import { IAMClient, paginateGetAccountAuthorizationDetails } from '@aws-sdk/client-iam';
import { paginateDescribeDBClusters, paginateDescribeDBInstances, RDSClient } from '@aws-sdk/client-rds';
import {
  paginateGetResources,
  ResourceGroupsTaggingAPIClient,
} from '@aws-sdk/client-resource-groups-tagging-api';
import {
  GetBucketLocationCommand,
  GetBucketTaggingCommand,
  paginateListBuckets,
  S3Client,
} from '@aws-sdk/client-s3';
import { ListQueueTagsCommand, paginateListQueues, SQSClient } from '@aws-sdk/client-sqs';
import { ListTagsForResourceCommand, paginateDescribeParameters, SSMClient } from '@aws-sdk/client-ssm';
import { mapValues, memoize, once } from 'es-toolkit';
import type { AwsSession } from '#cloud/aws/session';
import { unlessNotFound } from '#cloud/fault';
import {
  GLOBAL,
  STACK_RESOURCES,
  SYSTEM_TAGS,
  type CloudObject,
  type Values,
} from '#features/inventory/objects';
import { groupBy } from '#util/collections';
import type { ExtraLists } from './extra-lists.ts';

const ATTEMPTS = 5;

type Tags = { Key?: string; Value?: string }[] | undefined;

const tagged = (tags: Tags): Values => ({
  tags: Object.fromEntries((tags ?? []).map(({ Key, Value }) => [Key, Value])),
});

function partitionOf(region: string): string {
  if (region.startsWith('us-gov-')) return 'aws-us-gov';
  return region.startsWith('cn-') ? 'aws-cn' : 'aws';
}

function object(type: string, id = '', attributes: Values | null, name = id): CloudObject {
  return { type, id, name, identity: null, attributes };
}

async function gather<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[][] = [];
  for await (const page of pages) items.push(itemsOf(page) ?? []);
  return items.flat();
}

function policiesOf(
  kind: string,
  name = '',
  inline: { PolicyName?: string }[] = [],
  attached: { PolicyArn?: string; PolicyName?: string }[] = [],
): CloudObject[] {
  return [
    ...inline.map(({ PolicyName }) =>
      object(
        `aws_iam_${kind}_policy`,
        `${name}:${PolicyName}`,
        { [kind]: name, name: PolicyName },
        PolicyName,
      ),
    ),
    ...attached.map(({ PolicyArn, PolicyName }) =>
      object(
        `aws_iam_${kind}_policy_attachment`,
        `${name}/${PolicyArn}`,
        { [kind]: name, policy_arn: PolicyArn },
        PolicyName,
      ),
    ),
  ];
}

const FROM_IAM = [
  ...['user', 'group', 'role'].flatMap((kind) => [
    `aws_iam_${kind}_policy`,
    `aws_iam_${kind}_policy_attachment`,
  ]),
  'aws_iam_group',
  'aws_iam_user_group_membership',
];

/** The types that the tagging API covers and whose lists have no tags, each with its ARN after the partition. */
const TAGGED_ARNS: Record<string, (one: CloudObject, place: string) => string> = {
  aws_cloudwatch_log_group: ({ id }, place) => `logs:${place}:log-group:${id}`,
  aws_dynamodb_table: ({ id }, place) => `dynamodb:${place}:table/${id}`,
  aws_s3_bucket: ({ id }) => `s3:::${id}`,
  aws_sns_topic: ({ name }, place) => `sns:${place}:${name}`,
  aws_sqs_queue: ({ name }, place) => `sqs:${place}:${name}`,
  aws_ssm_parameter: ({ id }, place) => `ssm:${place}:parameter/${id.replace(/^\//, '')}`,
};

/** `regions` are all of the account's, since a stack in any of them can own a global object. */
export function awsLists(
  session: AwsSession,
  settings: Values,
  regions: string[],
  abortSignal: AbortSignal,
): ExtraLists {
  const options = { abortSignal };
  const configOf = (service: string, region?: string): ReturnType<AwsSession['clientConfig']> => ({
    ...session.clientConfig(service),
    ...(region && { region }),
    maxAttempts: ATTEMPTS,
  });
  const ssm = memoize((region: string) => new SSMClient(configOf('ssm', region)));
  const s3 = memoize(
    (region: string) =>
      new S3Client({ ...configOf('s3', region), forcePathStyle: settings.s3_use_path_style === true }),
  );
  // Otherwise a call goes to the host in the queue's URL, and not to the configured endpoint.
  const sqs = memoize(
    (region: string) => new SQSClient({ ...configOf('sqs', region), useQueueUrlAsEndpoint: false }),
  );
  const dynamodb = memoize((region: string) => new DynamoDBClient(configOf('dynamodb', region)));
  const rds = memoize((region: string) => new RDSClient(configOf('rds', region)));

  const iam = once(async () => {
    const pages = paginateGetAccountAuthorizationDetails(
      { client: new IAMClient(configOf('iam')), pageSize: 1000 },
      { Filter: ['User', 'Group', 'Role'] },
      options,
    );
    const all = await gather(pages, ({ UserDetailList = [], GroupDetailList = [], RoleDetailList = [] }) => [
      ...UserDetailList.flatMap(({ UserName: user, ...details }) => [
        object('aws_iam_user', user, { arn: details.Arn, ...tagged(details.Tags) }),
        ...policiesOf('user', user, details.UserPolicyList, details.AttachedManagedPolicies),
        ...(details.GroupList ?? []).map((group) =>
          object('aws_iam_user_group_membership', `${user}/${group}`, { user, group }),
        ),
      ]),
      ...GroupDetailList.flatMap(({ GroupName: name, ...details }) => [
        object('aws_iam_group', name, { arn: details.Arn, name }),
        ...policiesOf('group', name, details.GroupPolicyList, details.AttachedManagedPolicies),
      ]),
      // The provider's list leaves out service-linked roles, to which only AWS can attach anything.
      ...RoleDetailList.filter(({ Path }) => !Path?.startsWith('/aws-service-role/')).flatMap(
        ({ RoleName: name, ...details }) => [
          object('aws_iam_role', name, { arn: details.Arn, ...tagged(details.Tags) }),
          ...policiesOf('role', name, details.RolePolicyList, details.AttachedManagedPolicies),
        ],
      ),
    ]);
    return {
      byType: groupBy(all, ({ type }) => type),
      byId: groupBy(all, ({ type, id }) => `${type} ${id}`),
    };
  });
  const principal = async ({ type, id }: CloudObject): Promise<Values> =>
    (await iam()).byId.get(`${type} ${id}`)?.[0]?.attributes ?? {};

  const arnIn = async (region: string, one: CloudObject): Promise<string> =>
    `arn:${partitionOf(region)}:${TAGGED_ARNS[one.type]?.(one, `${region}:${await session.accountId()}`)}`;
  const tagsByArn = memoize(async (region: string) => {
    const client = new ResourceGroupsTaggingAPIClient(configOf('resource_groups_tagging_api', region));
    const pages = paginateGetResources({ client, pageSize: 100 }, {}, options);
    const all = await gather(pages, (page) => page.ResourceTagMappingList);
    // A log group's ARN has two spellings.
    return new Map(all.map(({ ResourceARN = '', Tags }) => [ResourceARN.replace(/:\*$/, ''), Tags]));
  });

  const stackResources = memoize(async (region: string) => {
    const client = new CloudFormationClient(configOf('cloudformation', region));
    const found: CloudObject[][] = [];
    for (const { StackName } of await gather(
      paginateDescribeStacks({ client }, {}, options),
      (page) => page.Stacks,
    )) {
      const resources = await gather(
        paginateListStackResources({ client }, { StackName }, options),
        (page) => page.StackResourceSummaries,
      );
      found.push(
        resources.map(({ PhysicalResourceId, ResourceType = '' }) =>
          object(
            STACK_RESOURCES,
            PhysicalResourceId,
            { service: ResourceType.split('::')[1]?.toLowerCase() },
            StackName,
          ),
        ),
      );
    }
    return found.flat();
  });

  return {
    global: Object.fromEntries(
      FROM_IAM.map((type) => [type, async () => (await iam()).byType.get(type) ?? []]),
    ),
    regional: {
      // The provider's own list decrypts every parameter.
      aws_ssm_parameter: (region) =>
        gather(paginateDescribeParameters({ client: ssm(region), pageSize: 50 }, {}, options), (page) =>
          page.Parameters?.map(({ Name: name }) => ({
            ...object('aws_ssm_parameter', name, null),
            identity: { name },
          })),
        ),
      // The provider names no page size, and SQS then stops at a thousand queues.
      aws_sqs_queue: (region) =>
        gather(paginateListQueues({ client: sqs(region), pageSize: 1000 }, {}, options), (page) =>
          page.QueueUrls?.map((url) => ({
            ...object('aws_sqs_queue', url, null, url.replace(/.*\//, '')),
            identity: { url },
          })),
        ),
      // The provider makes a call for each bucket, and a server that cannot filter gives it those of every region.
      async aws_s3_bucket(region) {
        const pages = paginateListBuckets(
          { client: s3(region), pageSize: 10_000 },
          { BucketRegion: region },
          options,
        );
        const buckets: CloudObject[] = [];
        for (const { Name: bucket = '', BucketRegion } of await gather(pages, (page) => page.Buckets)) {
          const home =
            BucketRegion ??
            (await s3(region).send(new GetBucketLocationCommand({ Bucket: bucket }), options))
              .LocationConstraint;
          const attributes = { arn: `arn:${partitionOf(region)}:s3:::${bucket}` };
          if ((home || 'us-east-1') === region)
            buckets.push({ ...object('aws_s3_bucket', bucket, attributes), identity: { bucket } });
        }
        return buckets;
      },
      aws_db_instance: (region) =>
        gather(paginateDescribeDBInstances({ client: rds(region) }, {}, options), (page) =>
          page.DBInstances?.map(({ DBInstanceIdentifier: identifier, DBInstanceArn: arn, TagList }) =>
            object('aws_db_instance', identifier, { identifier, arn, ...tagged(TagList) }),
          ),
        ),
      aws_rds_cluster: (region) =>
        gather(paginateDescribeDBClusters({ client: rds(region) }, {}, options), (page) =>
          page.DBClusters?.map(({ DBClusterIdentifier: id, DBClusterArn: arn, TagList }) =>
            object('aws_rds_cluster', id, { cluster_identifier: id, arn, ...tagged(TagList) }),
          ),
        ),
      aws_autoscaling_group: (region) =>
        gather(
          paginateDescribeAutoScalingGroups(
            { client: new AutoScalingClient(configOf('auto_scaling', region)) },
            {},
            options,
          ),
          (page) =>
            page.AutoScalingGroups?.map(
              ({ AutoScalingGroupName: name, AutoScalingGroupARN: arn, Tags, Instances = [] }) =>
                object('aws_autoscaling_group', name, {
                  arn,
                  instances: Instances.map(({ InstanceId }) => InstanceId),
                  ...tagged(Tags),
                }),
            ),
        ),
    },
    owners: {
      [SYSTEM_TAGS]: async (region) =>
        [...(region === GLOBAL ? [] : await tagsByArn(region))].map(([arn, tags = []]) =>
          object(SYSTEM_TAGS, arn, {
            arn,
            keys: tags.map(({ Key }) => Key).filter((key) => key?.startsWith('aws:')),
          }),
        ),
      [STACK_RESOURCES]: async (region) =>
        (
          await Promise.all((region === GLOBAL ? regions : [region]).map((one) => stackResources(one)))
        ).flat(),
    },
    tagsInBulk: mapValues(TAGGED_ARNS, () => async (one: CloudObject, region: string) => {
      const arn = await arnIn(region, one);
      return { arn, ...tagged((await tagsByArn(region)).get(arn)) };
    }),
    tags: {
      aws_iam_user: principal,
      aws_iam_role: principal,
      // The provider makes four calls for a table.
      async aws_dynamodb_table(table, region) {
        const arn = await arnIn(region, table);
        const command = new ListTagsOfResourceCommand({ ResourceArn: arn });
        return { arn, ...tagged((await dynamodb(region).send(command, options)).Tags) };
      },
      async aws_s3_bucket({ id }, region) {
        const answer = await unlessNotFound(
          s3(region).send(new GetBucketTaggingCommand({ Bucket: id }), options),
        );
        return tagged(answer?.TagSet);
      },
      async aws_sqs_queue({ id }, region) {
        return { tags: (await sqs(region).send(new ListQueueTagsCommand({ QueueUrl: id }), options)).Tags };
      },
      async aws_ssm_parameter({ id }, region) {
        const command = new ListTagsForResourceCommand({ ResourceType: 'Parameter', ResourceId: id });
        return tagged((await ssm(region).send(command, options)).TagList);
      },
    },
  };
}
