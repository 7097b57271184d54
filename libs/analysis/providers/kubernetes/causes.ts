import { childOf, valueAt, type Json } from '#formats/json';
import type { AttributeCause, Verdict } from '../../causes/cause.ts';
import { byController } from '../../causes/controllers.ts';
import { outOfBand } from '../../causes/out-of-band.ts';
import { isBadNews } from '../../causes/progress.ts';
import { indexed } from '../../context.ts';
import { equivalent, isZero } from '../../diff/compare.ts';
import { holds, overlap } from '../../diff/diff.ts';
import { effectiveType } from '../../diff/documents.ts';
import { valuesAt, type Widens } from '../../risk/access-rule.ts';
import { exposes } from '../../risk/exposure.ts';
import { namesIn } from '../../risk/grants.ts';
import { textsAt } from '../../risk/widening.ts';
import { applyLeaves, ignoreOf } from '../../source.ts';
import { isControllerMark } from './controller-marks.ts';
import { typeOfKind } from './kinds.ts';
import { codeSets, fieldOf, nameOf, objectOf } from './objects.ts';
import { fieldManager, objectOwner } from './owners.ts';
import { widensNetworkPolicy } from './network-policy.ts';
import { gainsSubject, widensRole } from './rbac.ts';
import { isEdited } from '../../causes/config-change.ts';

const controllerMark: AttributeCause = (difference, subject, context) => {
  const [map, key = ''] = namesIn(difference.path).slice(-2);
  const isMark = (map === 'annotations' || map === 'labels') && isControllerMark(key);
  if (!isMark || codeSets(difference, subject) || exposes(difference, subject, context)) return null;
  return byController(difference, subject, `A controller or a deployment tool writes this entry of ${map}.`);
};

/** What the control plane assigns once, to a field that the code leaves empty. */
const ASSIGNED = new RegExp(
  `^(?:${[
    'persistentvolumeclaim spec.(?:volumename|storageclassname)',
    'persistentvolume spec.claimref.*',
    'service spec.(?:clusterips?|ipfamil.*|ports?.nodeport|healthchecknodeport)',
    'service spec.(?:externaltrafficpolicy|allocateloadbalancernodeports)',
    'pod spec.nodename',
    'job spec.selector.*',
    'serviceaccount (?:secrets?(?:.name)?|defaultsecretname)',
  ].join('|')})$`,
);
/** What controllers keep up to date. */
const KEPT =
  /^\w+ (?:status(?:\..*)?|metadata.(?:finalizers|ownerreferences.*)|.*\.cabundle)$|^namespace spec.finalizers$/;

const controlPlane: AttributeCause = (difference, subject) => {
  const field = fieldOf(difference, subject);
  const isTheirs =
    (ASSIGNED.test(field) && isZero(difference.before)) ||
    (KEPT.test(field) && !isBadNews(difference)) ||
    isIssuedSecret(field, objectOf(subject));
  return isTheirs && !codeSets(difference, subject)
    ? byController(difference, subject, 'The control plane or a controller fills in this field.')
    : null;
};

function isIssuedSecret(field: string, secret: Json): boolean {
  if (
    /^secret data.(?:token|namespace|ca.crt)$/.test(field) &&
    textsAt(secret, 'type').includes('kubernetes.io/service-account-token')
  )
    return true;
  const certificate = valuesAt(secret, 'metadata', 'annotations', 'cert-manager.io/certificate-name');
  return /^secret data.(?:tls.crt|tls.key|ca.crt)$/.test(field) && certificate.length > 0;
}

/** The control plane overwrites such a role's rules with those of the roles that it selects. */
const aggregatedRole: AttributeCause = (difference, subject) => {
  const isAggregated = (object: Json): boolean =>
    valuesAt(object, 'aggregation_rule', 'cluster_role_selectors').length > 0;
  const stored = subject.type === 'kubernetes_manifest' ? childOf(subject.stored, 'object') : subject.stored;
  return /^clusterrole rules?(?:\.|$)/.test(fieldOf(difference, subject)) &&
    isAggregated(stored) &&
    isAggregated(objectOf(subject))
    ? byController(difference, subject, 'The control plane fills in the rules of an aggregated role.')
    : null;
};

const COMPARED: [field: RegExp, names: string[][], widens: Widens][] = [
  [/^(?:cluster)?role rules?\b/, [['rule'], ['rules']], widensRole],
  [/^(?:cluster)?rolebinding subjects?\b/, [['subject'], ['subjects']], gainsSubject],
  [/^networkpolicy spec\.ingress\b/, [['spec', 'ingress']], widensNetworkPolicy],
  [/^networkpolicy spec\.egress\b/, [['spec', 'egress']], widensNetworkPolicy],
];

/** Rules that were split, merged or repeated, and allow just what they did. */
const sameAccess: AttributeCause = (difference, subject) => {
  const [, names, widens] = COMPARED.find(([field]) => field.test(fieldOf(difference, subject))) ?? [];
  if (!names || !widens) return null;
  const [from, to] = [objectOf({ ...subject, actual: subject.stored }), objectOf(subject)];
  const [was = [], is = []] = [from, to].map((side) => names.flatMap((path) => valuesAt(side, ...path)));
  if (widens({ was, is, from, to }) || widens({ was: is, is: was, from: to, to: from })) return null;
  // As drift, it also explains the update that writes the old form back.
  const cause = subject.pending.some(({ path }) => overlap(path, difference.path))
    ? 'out-of-band-change'
    : 'representation-only';
  const summary = 'Allows just what it did, written another way.';
  return { cause, actionable: false, pattern: 'equivalent', summary, evidence: [summary] };
};

const autoscaled = indexed(({ subjects }) => {
  const scalers = subjects.filter((one) =>
    /^kubernetes_(?:horizontal_pod_autoscaler|scaled_object)$/.test(effectiveType(one)),
  );
  return new Set(
    scalers.map(objectOf).map((scaler) => {
      const target = valuesAt(scaler, 'spec', 'scale_target_ref');
      return nameOf(
        typeOfKind(textsAt(target, 'kind').join() || 'Deployment'),
        scaler,
        textsAt(target, 'name'),
      );
    }),
  );
});

const replicas: AttributeCause = (difference, subject, context) => {
  if (!fieldOf(difference, subject).endsWith(' spec.replicas')) return null;
  const object = objectOf(subject);
  if (!autoscaled(context).has(nameOf(effectiveType(subject), object, textsAt(object, 'metadata', 'name')))) {
    // An autoscaler elsewhere explains any number but none: the usual one stops at one replica.
    const isStopped = Number(difference.after) === 0 && !ignoreOf(context, subject, difference.path);
    return isStopped ? outOfBand(difference, subject, context) : null;
  }
  const verdict = byController(
    difference,
    subject,
    'An autoscaler in this state sets the number of replicas.',
  );
  // Each apply would take pods away from a service that needs them.
  return { ...verdict, actionable: applyLeaves(subject, difference.path) === false };
};

/** `kubernetes_labels` and its like write into an object that another resource manages. */
const writers = indexed(({ subjects }) =>
  subjects.filter(({ type }) =>
    /^kubernetes_(?:labels|annotations|config_map_v1_data|secret_v1_data)$/.test(type),
  ),
);

const sharedObject: AttributeCause = (difference, subject, context) => {
  const { path, after } = difference;
  const [map = '', key = ''] = namesIn(path).slice(-2);
  const name = textsAt(objectOf(subject), 'metadata', 'name').join();
  const writer = writers(context).find(
    (other) =>
      other !== subject &&
      after !== null &&
      textsAt(other.stored, 'metadata', 'name').join() === name &&
      // Where the value was edited, the writer reports that itself.
      [other.stored, other.actual].some((side) => equivalent(valueAt(side, [map, key]), after)),
  );
  return writer && applyLeaves(subject, path) !== false
    ? {
        cause: 'representation-only',
        actionable: false,
        pattern: 'mirror',
        evidence: [`${map} only repeats what ${writer.address} manages.`],
      }
    : null;
};

const acceptedInManifest: AttributeCause = ({ attribute, path, after }, subject): Verdict | null =>
  attribute === 'object' &&
  after !== null &&
  applyLeaves(subject, path) === true &&
  holds(childOf(subject.planned, 'manifest'), path.slice(1), after)
    ? {
        cause: 'out-of-band-change',
        actionable: false,
        pattern: 'accepted',
        evidence: ["The manifest already has the cluster's value; only the state is behind."],
      }
    : null;

/** A mark that came while the object was made is in the state, so it shows only as a planned removal. */
export const markInState: AttributeCause = (difference, subject, context) => {
  const { attribute, path, before, after } = difference;
  const [map, key = ''] = namesIn(path).slice(-2);
  if (after !== null || (map !== 'annotations' && map !== 'labels')) return null;
  // The server gives a replication controller with no labels those of its pods.
  const isCopied =
    fieldOf(difference, subject).startsWith('replicationcontroller metadata.labels.') &&
    valuesAt(subject.actual, 'spec', 'template', 'metadata', 'labels', key).includes(before);
  const isByCode = isEdited(context, subject.address, attribute) || context.history?.inputsChanged;
  const isNew = context.openFindings(subject.address).every(({ pattern }) => pattern !== 'contested');
  if ((isByCode && isNew) || !(isCopied || isControllerMark(key))) return null;
  if (subject.pending.some((one) => one.attribute === 'manifest')) return null;
  return byController(
    difference,
    subject,
    `A controller wrote this entry of ${map} before the state was saved.`,
  );
};

export const KUBERNETES_CAUSES: Record<string, AttributeCause> = {
  sharedObject,
  controllerMark,
  controlPlane,
  aggregatedRole,
  sameAccess,
  fieldManager,
  objectOwner,
  replicas,
  acceptedInManifest,
};
