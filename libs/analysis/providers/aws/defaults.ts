import type { TypeFacts } from '../type-facts.ts';

/** Only defaults that are the safe choice, and the same in every account and for every image. */
export const AWS_DEFAULTS: TypeFacts['defaults'] = {
  'aws_sqs_queue.sqs_managed_sse_enabled': true,
  'aws_cloudtrail.enable_logging': true,
  'aws_guardduty_detector.enable': true,
  'aws_ebs_encryption_by_default.enabled': true,
  'aws_subnet.map_public_ip_on_launch': false,
  'aws_db_instance.publicly_accessible': false,
  'aws_rds_cluster_instance.publicly_accessible': false,
  'aws_neptune_cluster_instance.publicly_accessible': false,
  'aws_dms_replication_instance.publicly_accessible': false,
  'aws_mq_broker.publicly_accessible': false,
  'aws_ecs_service.network_configuration.assign_public_ip': false,
  'aws_cognito_identity_pool.allow_unauthenticated_identities': false,
  'aws_opensearch_domain.advanced_security_options.anonymous_auth_enabled': false,
  'aws_msk_cluster.broker_node_group_info.connectivity_info.public_access.type': 'DISABLED',
};
