import { childOf, textOf } from '#formats/json';
import { rule, type Widens } from '../../risk/access-rule.ts';
import { changes, gains, postpones, turnsOn } from '../../risk/widening.ts';
import type { ProviderAccess } from '../provider-access.ts';

const ROLE = 'postgresql_role';
const GRANTS = 'postgresql_grant postgresql_default_privileges';

const gainsPrivilege: Widens = (values) => !values.was.includes('ALL') && gains(values);

const runsAsOwner: Widens = (values) => childOf(values.to, 'security_definer') === true && changes(values);

export const POSTGRESQL_ACCESS: ProviderAccess = {
  rules: [
    rule(ROLE, 'superuser', turnsOn, 'makes the role a superuser'),
    rule(ROLE, 'create_role create_database', turnsOn, 'lets the role create others, or databases'),
    rule(ROLE, 'bypass_row_level_security replication', turnsOn, 'lets the role read all rows'),
    rule(ROLE, 'login', turnsOn, 'lets the role log in'),
    rule(ROLE, 'password', gains, 'lets someone log in with another password'),
    rule(ROLE, 'roles assume_role', gains, "gives it another role's privileges"),
    rule(ROLE, 'inherit', turnsOn, "gives it another role's privileges"),
    rule(ROLE, 'valid_until', postpones, 'keeps its password valid for longer'),
    rule(GRANTS, 'privileges', gainsPrivilege, 'grants more privileges'),
    rule('postgresql_grant', 'objects columns', gains, 'grants privileges on more objects'),
    rule(
      'postgresql_*',
      'with_grant_option with_admin_option',
      turnsOn,
      'lets the role pass its privileges on',
    ),
    rule('postgresql_*', 'owner server_owner', gains, 'gives another role full control of it'),
    rule('postgresql_schema', 'policy', gains, 'grants more privileges'),
    rule('postgresql_database', 'is_template', turnsOn, 'lets anyone who may create databases copy it'),
    rule('postgresql_database', 'allow_connections', turnsOn, 'opens a closed database'),
    rule('postgresql_function', 'security_definer', turnsOn, "runs it with its owner's privileges"),
    rule('postgresql_function', 'body', runsAsOwner, "runs other code with its owner's privileges"),
    rule('postgresql_security_label', 'label', changes, 'changes how the object is protected'),
    rule('postgresql_subscription', 'conninfo', gains, 'takes its data from another server'),
    rule('postgresql_publication', 'tables all_tables', gains, 'sends more tables to subscribers'),
    rule(
      'postgresql_server postgresql_user_mapping',
      'options',
      gains,
      'connects to another server, or as another user',
    ),
  ],
  open(type, attribute, object) {
    const isCode = type === 'postgresql_function' && attribute === 'body';
    return isCode ? textOf(childOf(object, attribute)).replaceAll('\r\n', '\n').trim() : undefined;
  },
};
