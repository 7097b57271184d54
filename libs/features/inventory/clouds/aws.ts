import { field, text, texts, type CloudObject } from '../objects.ts';
import {
  awsClaims,
  busName,
  claim,
  functionName,
  listedRecordClaim,
  listedRuleClaim,
  recordName,
} from './aws-claims.ts';
import { awsOwner } from './aws-owners.ts';
import type { Cloud, Reference, Risk, TypeRules } from './cloud.ts';
import { placeInArn } from './plain.ts';

const REGION = /^[a-z]{2,4}(-[a-z]+)+-\d+$/;
const POWERFUL = /:aws:policy\/(AdministratorAccess|PowerUserAccess|IAMFullAccess)$/;

/** Settings of another object, which its plan shows; records of past jobs; and lists that only an organisation's root may call. */
const NOT_LISTED =
  /^aws_(s3_bucket_\w+|sns_topic_policy|sqs_queue_policy|vpc_endpoint_route_table_association|ssm_patch_group|sagemaker_\w+_job|organizations_\w+|\w+_for_organization)$/;

const SAME_OBJECT: [RegExp, string][] = [
  [/^aws_alb/, 'aws_lb'],
  [/^aws_default_(?=(vpc|subnet|security_group|route_table)$)/, 'aws_'],
  [/^aws_(rds|docdb|neptune)_cluster_instance$/, 'aws_db_instance'],
  [/^aws_(docdb|neptune)_cluster$/, 'aws_rds_cluster'],
  [/^aws_(docdb|neptune)_subnet_group$/, 'aws_db_subnet_group'],
  [/^aws_kms_(replica_|external_)+key$/, 'aws_kms_key'],
  [/^aws_iam_service_linked_role$/, 'aws_iam_role'],
];

const joined =
  (separator: string, ...names: string[]) =>
  (object: CloudObject): string =>
    texts(names.map((name) => field(object, name))).join(separator);

const parent =
  (type: string, attribute: string, own: string) =>
  (object: CloudObject): Reference => ({ type, attribute, value: field(object, own) });

const high = (note: string): Risk => ({ severity: 'high', note });
const medium = (note: string): Risk => ({ severity: 'medium', note });

function securityGroupRule(grants: TypeRules['grants']): TypeRules {
  return {
    withAttributes: true,
    inPlans: true,
    needs: ['aws_security_group'],
    claim: listedRuleClaim,
    parent: parent('aws_security_group', 'id', 'security_group_id'),
    grants,
  };
}

function principalRules(kind: 'user' | 'group' | 'role'): Record<string, TypeRules> {
  const child = {
    needs: [`aws_iam_${kind}`],
    parent: parent(`aws_iam_${kind}`, 'name', kind),
    ...(kind === 'role' && { inPlans: true as const }),
  };
  return {
    [`aws_iam_${kind}_policy_attachment`]: {
      ...child,
      claim: (one) => claim('attachment', kind, field(one, kind), field(one, 'policy_arn')),
      grants: (one) =>
        high(
          POWERFUL.test(field(one, 'policy_arn'))
            ? 'It grants control of the account.'
            : 'It grants what the policy allows.',
        ),
    },
    [`aws_iam_${kind}_policy`]: {
      ...child,
      claim: (one) => claim('policy', kind, field(one, kind), field(one, 'name')),
      grants: () => high('It grants what the policy allows.'),
    },
  };
}

const READ_ANYWAY = [
  ...['api_gateway_rest_api', 'apigatewayv2_api', 'eip', 'kms_key', 'lambda_function', 'nat_gateway'],
  ...['secretsmanager_secret', 'security_group', 'subnet', 'kms_alias'],
];

const RULES: Record<string, TypeRules> = {
  ...Object.fromEntries(READ_ANYWAY.map((type) => [`aws_${type}`, { withAttributes: true }])),
  ...principalRules('user'),
  ...principalRules('group'),
  ...principalRules('role'),
  aws_iam_user_group_membership: {
    needs: ['aws_iam_user', 'aws_iam_group'],
    claim: (one) => claim('member', field(one, 'user'), field(one, 'group')),
    parent: parent('aws_iam_group', 'name', 'group'),
    otherParent: parent('aws_iam_user', 'name', 'user'),
    grants: () => high("It grants a user the group's permissions."),
  },
  aws_iam_role: { withAttributes: true, name: ({ id }) => id },
  aws_iam_user: { name: ({ id }) => id },
  aws_iam_access_key: {
    withAttributes: true,
    needs: ['aws_iam_user'],
    name: (key) => key.id,
    parent: parent('aws_iam_user', 'name', 'user'),
    grants: (key) =>
      field(key, 'status') === 'Inactive' ? null : high('Whoever has the key can act as the user.'),
  },
  aws_vpc_security_group_ingress_rule: securityGroupRule((rule) =>
    /\/0$/.test(field(rule, 'cidr_ipv4') || field(rule, 'cidr_ipv6'))
      ? high('It lets in traffic from the whole internet.')
      : medium('It lets in traffic.'),
  ),
  aws_vpc_security_group_egress_rule: securityGroupRule(() => null),
  aws_route_table: {
    withAttributes: true,
    defaults: { filter: [{ name: 'association.main', values: ['true'] }] },
  },
  // EC2 lists one for a while after it was deleted.
  aws_vpc_endpoint: {
    withAttributes: true,
    belongs: (one) => field(one, 'state').toLowerCase() !== 'deleted',
  },
  aws_internet_gateway: { withAttributes: true, needs: ['aws_vpc'] },
  aws_instance: {
    withAttributes: true,
    settings: { include_auto_scaled: true },
    needs: ['aws_autoscaling_group'],
    claim: ({ id }) => claim('id', id),
  },
  aws_ebs_volume: { withAttributes: true, needs: ['aws_instance'], claim: ({ id }) => claim('id', id) },
  aws_cloudwatch_log_group: { needs: ['aws_lambda_function'] },
  aws_db_instance: { claim: ({ id }) => claim('database', id) },
  aws_s3_directory_bucket: { belongs: ({ id }) => id.endsWith('--x-s3') },
  aws_ecs_task_definition: {
    withAttributes: true,
    importId: (one) => field(one, 'arn'),
    name: joined(':', 'family', 'revision'),
  },
  aws_lambda_layer_version: { withAttributes: true, importId: (one) => field(one, 'arn') },
  // A queue's URL has had several forms.
  aws_sqs_queue: { claim: ({ name }) => claim('queue', name) },
  aws_sns_topic: { name: ({ id }) => id.replace(/.*:/, '') },
  aws_ecr_repository_policy: {
    needs: ['aws_ecr_repository'],
    parent: parent('aws_ecr_repository', 'name', 'repository'),
    grants: () => high('It grants access to the images.'),
  },
  aws_lambda_permission: {
    withAttributes: true,
    under: {
      aws_lambda_function: ({ function_name }) => ({ function_name }),
      aws_lambda_alias: (alias) => ({
        function_name: functionName(alias.function_name),
        qualifier: alias.name,
      }),
    },
    importId: (one) => `${joined(':', 'function_name', 'qualifier')(one)}/${field(one, 'statement_id')}`,
    claim: (one) =>
      claim(
        'permission',
        functionName(field(one, 'function_name')),
        field(one, 'qualifier'),
        field(one, 'statement_id'),
      ),
    parent: parent('aws_lambda_function', 'function_name', 'function_name'),
    grants: (one) =>
      field(one, 'principal') === '*' && !joined('', 'source_arn', 'source_account', 'principal_org_id')(one)
        ? high('It lets anyone call the function.')
        : high('It lets another principal call the function.'),
  },
  aws_sns_topic_subscription: {
    under: { aws_sns_topic: ({ arn }) => ({ topic_arn: arn }) },
    // Until it is confirmed, a subscription has a word in place of its ARN, and receives nothing.
    belongs: ({ id }) => id.startsWith('arn:'),
    name: ({ id }) => id.replace(/.*:/, ''),
    parent: ({ id }) => ({ type: 'aws_sns_topic', attribute: 'arn', value: id.replace(/:[^:]*$/, '') }),
    grants: () => high("It receives the topic's messages."),
  },
  aws_route53_record: {
    withAttributes: true,
    under: { aws_route53_zone: ({ id }) => ({ zone_id: id }) },
    importId: (one) =>
      texts([
        field(one, 'zone_id'),
        recordName(field(one, 'name')),
        field(one, 'type'),
        field(one, 'set_identifier'),
      ]).join('_'),
    name: (one) => recordName(field(one, 'name')),
    claim: listedRecordClaim,
    parent: parent('aws_route53_zone', 'id', 'zone_id'),
  },
  aws_cloudwatch_event_target: {
    under: {
      aws_cloudwatch_event_rule: (rule) => ({
        rule: rule.name,
        event_bus_name: busName(rule.event_bus_name),
      }),
    },
    importId: joined('/', 'event_bus_name', 'rule', 'target_id'),
    claim: (one) =>
      claim('target', busName(field(one, 'event_bus_name')), field(one, 'rule'), field(one, 'target_id')),
    parent: (one) => ({
      ...parent('aws_cloudwatch_event_rule', 'name', 'rule')(one),
      fits: (rule) => busName(rule.event_bus_name) === busName(field(one, 'event_bus_name')),
    }),
    grants: () => medium("It receives the rule's events."),
  },
  aws_cloudwatch_log_subscription_filter: {
    under: { aws_cloudwatch_log_group: ({ name }) => ({ log_group_name: name }) },
    importId: joined('|', 'log_group_name', 'name'),
    parent: parent('aws_cloudwatch_log_group', 'name', 'log_group_name'),
    grants: () => high("It receives the group's logs."),
  },
  aws_lb_listener: {
    withAttributes: true,
    under: { aws_lb: ({ arn }) => ({ load_balancer_arn: arn }) },
    parent: parent('aws_lb', 'arn', 'load_balancer_arn'),
    grants: () => medium('It opens a port of the load balancer.'),
  },
  aws_ecs_service: {
    under: { aws_ecs_cluster: ({ name }) => ({ cluster: name }) },
    importId: joined('/', 'cluster', 'name'),
    claim: (one) => claim('service', field(one, 'cluster').replace(/.*\//, ''), field(one, 'name')),
    parent: (one) => ({
      type: 'aws_ecs_cluster',
      attribute: 'name',
      value: field(one, 'cluster').replace(/.*\//, ''),
    }),
  },
  aws_api_gateway_resource: {
    under: { aws_api_gateway_rest_api: ({ id }) => ({ rest_api_id: id }) },
    importId: joined('/', 'rest_api_id', 'id'),
    parent: parent('aws_api_gateway_rest_api', 'id', 'rest_api_id'),
  },
  aws_apigatewayv2_route: {
    under: { aws_apigatewayv2_api: ({ id }) => ({ api_id: id }) },
    importId: joined('/', 'api_id', 'id'),
    parent: parent('aws_apigatewayv2_api', 'id', 'api_id'),
    grants: () => medium('It opens a route of the API.'),
  },
};

export const AWS: Cloud = {
  placeOf(object) {
    const { account = '', region } = placeInArn(object);
    return {
      account: /^\d{12}$/.test(account) ? account : undefined,
      region: [region, text(object.attributes.region)].find((one) => one && REGION.test(one)),
    };
  },
  isWorthListing: (type) => !NOT_LISTED.test(type),
  rules: (type) => RULES[type] ?? {},
  listedType: (type) => SAME_OBJECT.reduce((name, [pattern, listed]) => name.replace(pattern, listed), type),
  claims: awsClaims,
  ownerOf: awsOwner,
};
