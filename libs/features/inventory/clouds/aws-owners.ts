import {
  arnOf,
  blocks,
  field,
  STACK_RESOURCES,
  SYSTEM_TAGS,
  tagsOf,
  text,
  texts,
  type CloudObject,
} from '../objects.ts';
import { recordName } from './aws-claims.ts';
import type { Ownership, Surroundings } from './cloud.ts';

type OwnerRule = (object: CloudObject, surroundings: Surroundings) => Ownership | null;

const byDefault = (note: string): Ownership => ({ owner: 'default', note });
const service = (note: string): Ownership => ({ owner: 'service', note });
const KUBERNETES: Ownership = { owner: 'kubernetes', note: 'A Kubernetes controller made it.' };
const IN_EVERY_ACCOUNT = byDefault('AWS makes it in every account.');

/** The first tag that matches decides. */
const TAGS: [RegExp, Ownership][] = [
  [/^aws:cloudformation:/, { owner: 'cloudformation', note: 'A CloudFormation stack made it.' }],
  [
    /^(karpenter\.(sh|k8s\.aws)\/(?!discovery)|\w+\.k8s\.aws\/|(ebs|efs)\.csi\.aws\.com\/|services\.k8s\.aws\/|crossplane-kind$)/,
    KUBERNETES,
  ],
  [/^(kubernetes\.io\/(service-name$|created-for\/)|(aws:)?eks:(cluster|nodegroup)-name$)/, KUBERNETES],
  [/^aws:autoscaling:/, service('An autoscaling group made it.')],
  [/^aws:ec2(spot)?:fleet/, service('An EC2 fleet made it.')],
  [
    /^aws:(elasticmapreduce|cloud9|servicecatalog|backup|secretsmanager:owningService|rds:|dlm:)/,
    service('An AWS service made it.'),
  ],
  [
    /^(AWSBatchServiceTag|GuardDutyManaged|FMManaged|AmazonMWAAManaged|AWSMSKManaged|elasticbeanstalk:environment-id)$/,
    service('An AWS service made it.'),
  ],
];

/** By type, matched against the object's ARN, id and name. */
const NAMES: Record<string, [RegExp, Ownership][]> = {
  aws_iam_role: [
    [/:role\/aws-service-role\//, service('It is a service-linked role.')],
    [/:role\/aws-reserved\/|^AWSReservedSSO_/, service('Single sign-on made it.')],
    [/^OrganizationAccountAccessRole$/, byDefault('AWS Organizations makes it in a new account.')],
    [
      /^(AWSControlTower|aws-controltower-|stacksets-exec-)/,
      service('Control Tower or a stack set made it.'),
    ],
  ],
  aws_kms_alias: [[/^alias\/aws\//, IN_EVERY_ACCOUNT]],
  aws_db_subnet_group: [[/^default(-vpc-[\da-f]+)?$/, byDefault('RDS makes it for a VPC.')]],
  aws_ecs_cluster: [[/^default$/, IN_EVERY_ACCOUNT]],
  aws_route53_resolver_rule: [[/^rslvr-autodefined-/, IN_EVERY_ACCOUNT]],
  aws_route53_resolver_rule_association: [[/^rslvr-autodefined-/, IN_EVERY_ACCOUNT]],
  aws_glue_catalog: [[/^\d{12}$/, IN_EVERY_ACCOUNT]],
  aws_securityhub_insight: [[/:::insight\//, IN_EVERY_ACCOUNT]],
  aws_ssm_document: [[/^SSM-SessionManagerRunShell$/, service("It holds Session Manager's preferences.")]],
  aws_ssm_association: [[/^(AmazonInspector2-|AWSQuickSetup)/, service('An AWS service made it.')]],
  aws_config_config_rule: [
    [
      /^(securityhub-|AWSControlTower_|OrgConfigRule-|FMManaged)|-conformance-pack-|\/aws-service-rule\//,
      service('An AWS service made it.'),
    ],
  ],
  aws_cloudwatch_metric_alarm: [[/^TargetTracking-/, service('A scaling policy made it.')]],
  aws_cloudwatch_event_rule: [
    [
      /^(AutoScalingManagedRule$|DO-NOT-DELETE-|StepFunctionsGetEvents|ecs-managed-|AwsBackupManagedRule)/,
      service('An AWS service manages it.'),
    ],
  ],
  aws_secretsmanager_secret: [[/^[\w-]+!/, service('An AWS service keeps a secret of its own in it.')]],
  aws_cloudwatch_log_group: [
    [/^RDSOSMetrics$|^\/aws\/(apigateway\/welcome$|lambda-insights$)/, service('An AWS service logs to it.')],
  ],
  aws_lambda_function: [[/^aws-controltower-/, service('Control Tower made it.')]],
};

/** The log groups that a service makes for an object, and the attribute of that object that they are named after. */
const LOG_GROUPS: [RegExp, type: string, attribute: string][] = [
  [/^\/aws\/lambda\/(?:[a-z]{2}-[a-z]+-\d\.)?(.+)/, 'aws_lambda_function', 'function_name'],
  [/^\/aws\/codebuild\/(.+)/, 'aws_codebuild_project', 'name'],
  [/^\/aws\/(?:eks|containerinsights)\/([^/]+)\//, 'aws_eks_cluster', 'name'],
  [/^\/aws\/ecs\/containerinsights\/([^/]+)\//, 'aws_ecs_cluster', 'name'],
  [/^\/aws\/rds\/instance\/([^/]+)\//, 'aws_db_instance', 'identifier'],
  [/^\/aws\/(?:rds\/cluster|docdb|neptune)\/([^/]+)\//, 'aws_rds_cluster', 'cluster_identifier'],
  [/^\/aws\/rds\/proxy\/(.+)/, 'aws_db_proxy', 'name'],
  [/^API-Gateway-Execution-Logs_([^/]+)\//, 'aws_api_gateway_rest_api', 'id'],
  [/^\/aws\/appsync\/apis\/(.+)/, 'aws_appsync_graphql_api', 'id'],
  [/^\/aws\/apprunner\/([^/]+)\//, 'aws_apprunner_service', 'service_name'],
  [/^\/aws\/transfer\/(.+)/, 'aws_transfer_server', 'id'],
];

const logGroup: OwnerRule = ({ id }, surroundings) => {
  const made = LOG_GROUPS.some(([pattern, type, attribute]) => {
    const value = pattern.exec(id)?.[1];
    return (
      value &&
      (surroundings.held({ type, attribute, value }) ?? surroundings.find({ type, attribute, value }))
    );
  });
  return made ? service('The object that logs to it made it.') : null;
};

function volumesOfInstances(surroundings: Surroundings): Set<string> {
  const devices = (surroundings.listed('aws_instance') ?? []).flatMap(({ attributes }) => [
    ...blocks(attributes?.root_block_device),
    ...blocks(attributes?.ebs_block_device).filter((device) => device.delete_on_termination === true),
  ]);
  return new Set(devices.map(({ volume_id }) => text(volume_id)));
}

function scaledInstances(surroundings: Surroundings): Set<string> {
  return new Set(
    (surroundings.listed('aws_autoscaling_group') ?? []).flatMap(({ attributes }) =>
      texts(attributes?.instances),
    ),
  );
}

/** ExternalDNS marks each record of its own with a TXT record, whose name may start with the record's type. */
function externalDnsNames(surroundings: Surroundings): Set<string> {
  const marks = (surroundings.listed('aws_route53_record') ?? []).filter(({ attributes }) =>
    texts(attributes?.records).some((value) => value.includes('heritage=external-dns')),
  );
  return new Set(marks.flatMap(({ name }) => [name, name.replace(/^(a|aaaa|cname|ns)-/, '')]));
}

const record: OwnerRule = (one, surroundings) => {
  const zone = surroundings.held({ type: 'aws_route53_zone', attribute: 'id', value: field(one, 'zone_id') });
  if (['NS', 'SOA'].includes(field(one, 'type')) && one.name === recordName(zone?.name))
    return byDefault('Every zone has it.');
  const isKubernetes =
    one.name.startsWith('_acme-challenge.') || surroundings.once(externalDnsNames).has(one.name);
  return isKubernetes ? KUBERNETES : null;
};

/** A deployment registers a new revision, and the old ones stay. */
function revisions(type: string, family: string, revision: string): Record<string, OwnerRule> {
  const newest = (all: Surroundings): Map<string, CloudObject> =>
    new Map(
      (all.listed(type) ?? [])
        .toSorted((a, b) => Number(field(a, revision)) - Number(field(b, revision)))
        .map((one) => [field(one, family), one]),
    );
  const rule: OwnerRule = (one, surroundings) => {
    const value = field(one, family);
    if (surroundings.held({ type, attribute: family, value }))
      return service('It is another revision of a managed object.');
    return value && (surroundings.once(newest).get(value) ?? one) !== one
      ? service('It is an earlier revision.')
      : null;
  };
  return { [type]: rule };
}

function defaultRule(isDefault: (rule: CloudObject, group: CloudObject) => boolean): OwnerRule {
  return (rule, surroundings) => {
    const reference = {
      type: 'aws_security_group',
      attribute: 'id',
      value: field(rule, 'security_group_id'),
    };
    const group = surroundings.find(reference);
    // The provider removes these rules from a group that it manages.
    const isAsMade = group && !surroundings.held(reference) && field(rule, 'ip_protocol') === '-1';
    return isAsMade && isDefault(rule, group) ? byDefault('A new security group has it.') : null;
  };
}

function fromDefinition(type: string, own: string): OwnerRule {
  return (one, surroundings) => {
    const api = surroundings.held({ type, attribute: 'id', value: field(one, own) });
    if (api?.root_resource_id === field(one, 'id')) return byDefault('Every API has it.');
    return (api?.body ?? '') !== '' || text(api?.target) ? service("The API's definition made it.") : null;
  };
}

const BY_TYPE: Record<string, OwnerRule> = {
  aws_cloudwatch_log_group: logGroup,
  aws_route53_record: record,
  ...revisions('aws_ecs_task_definition', 'family', 'revision'),
  ...revisions('aws_lambda_layer_version', 'layer_name', 'version'),
  ...revisions('aws_batch_job_definition', 'name', 'revision'),
  aws_api_gateway_resource: fromDefinition('aws_api_gateway_rest_api', 'rest_api_id'),
  aws_apigatewayv2_route: fromDefinition('aws_apigatewayv2_api', 'api_id'),
  aws_security_group: (group) => (field(group, 'name') === 'default' ? byDefault('Every VPC has it.') : null),
  aws_vpc_security_group_egress_rule: defaultRule((rule) =>
    /\/0$/.test(field(rule, 'cidr_ipv4') || field(rule, 'cidr_ipv6')),
  ),
  aws_vpc_security_group_ingress_rule: (rule, surroundings) =>
    /^(elbv2\.k8s\.aws\/|kubernetes\.io\/rule\/)/.test(field(rule, 'description'))
      ? KUBERNETES
      : defaultRule(
          (_, group) =>
            field(group, 'name') === 'default' &&
            field(rule, 'referenced_security_group_id').endsWith(group.id),
        )(rule, surroundings),
  aws_internet_gateway(gateway, surroundings) {
    // The provider's list leaves out the default VPC.
    const value = field(gateway, 'vpc_id');
    const isDefault =
      value &&
      surroundings.listed('aws_vpc') &&
      !surroundings.find({ type: 'aws_vpc', attribute: 'id', value });
    return isDefault ? byDefault('The default VPC has it.') : null;
  },
  aws_instance: ({ id }, surroundings) =>
    surroundings.once(scaledInstances).has(id) ? service('An autoscaling group made it.') : null,
  aws_ebs_volume: ({ id }, surroundings) =>
    surroundings.once(volumesOfInstances).has(id)
      ? service('It was made with an instance, and goes with it.')
      : null,
  aws_vpc_endpoint: ({ attributes }) =>
    attributes?.requester_managed === true ? service('An AWS service manages it.') : null,
  aws_db_instance(instance) {
    return instance.id.startsWith('application-autoscaling-') ? service('A scaling policy made it.') : null;
  },
  aws_route53_zone: (zone) =>
    field(zone, 'comment').startsWith('Created by AWS Cloud Map')
      ? service('Cloud Map made it for a namespace.')
      : null,
};

function stacksByResource(surroundings: Surroundings): Map<string, string> {
  return new Map(
    (surroundings.listed(STACK_RESOURCES) ?? []).map((one) => [
      // A queue's URL has had several forms, which all end in its name.
      `${field(one, 'service')} ${one.id.replace(/^https?:.*\//, '')}`,
      one.name,
    ]),
  );
}

/** CloudFormation's names of services, where they are not the first word of the provider's types. */
const SERVICES: [RegExp, string][] = [
  [/^(instance|vpc|subnet|security|route_|internet|nat|eip|ebs|launch)/, 'ec2'],
  [/^(db|rds)_/, 'rds'],
  [/^cloudwatch_log/, 'logs'],
  [/^cloudwatch_event/, 'events'],
  [/^lb/, 'elasticloadbalancingv2'],
  [/^elb/, 'elasticloadbalancing'],
  [/^api_gateway/, 'apigateway'],
];

/** Stacks tag only some types, and no IAM object, so their resources are looked up too. */
const inStack: OwnerRule = (object, surroundings) => {
  const type = object.type.slice('aws_'.length);
  const own = SERVICES.find(([pattern]) => pattern.test(type))?.[1] ?? type.split('_', 1).join();
  const stacks = surroundings.once(stacksByResource);
  const ids = texts([object.id, arnOf(object), own === 'ec2' ? null : object.name]);
  const stack = ids.map((id) => stacks.get(`${own} ${id}`)).find(Boolean);
  return stack ? { owner: 'cloudformation', note: `The stack ${stack} made it.` } : null;
};

export const awsOwner: OwnerRule = (object, surroundings) => {
  if (object.isDefault) return byDefault('Every VPC has it.');
  const names = texts([arnOf(object), object.id, object.name]);
  const tags = tagsOf(object);
  const hidden = surroundings.find({ type: SYSTEM_TAGS, attribute: 'arn', value: arnOf(object) ?? '' });
  const keys = [...Object.keys(tags), ...texts(hidden?.attributes?.keys)];
  return (
    NAMES[object.type]?.find(([pattern]) => names.some((name) => pattern.test(name)))?.[1] ??
    BY_TYPE[object.type]?.(object, surroundings) ??
    inStack(object, surroundings) ??
    TAGS.find(([pattern]) => keys.some((key) => pattern.test(key)))?.[1] ??
    // People put this tag on what a cluster may use, with the value "shared".
    (keys.some((key) => key.startsWith('kubernetes.io/cluster/') && tags[key] === 'owned')
      ? KUBERNETES
      : null)
  );
};
