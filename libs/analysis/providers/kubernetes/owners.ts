// Who wrote a field, as far as the API server's own records reach a plan.
import { childOf, isObject, textOf, valueAt, type Json } from '#formats/json';
import type { AttributeCause } from '../../causes/cause.ts';
import { byController } from '../../causes/controllers.ts';
import { indexed, type Context } from '../../context.ts';
import type { Difference } from '../../diff/diff.ts';
import { effectiveType } from '../../diff/documents.ts';
import { valuesAt } from '../../risk/access-rule.ts';
import { exposes } from '../../risk/exposure.ts';
import { namesIn } from '../../risk/grants.ts';
import { textsAt } from '../../risk/widening.ts';
import type { Subject } from '../../subject.ts';
import { typeOfKind } from './kinds.ts';
import { codeSets, fieldOf, nameOf, objectOf } from './objects.ts';

const CONTROLLER = /controller|operator|manager|autoscaler|injector|scheduler|^kubelet$/i;

/** The provider strips `managedFields` from every resource, and keeps them in its two generic data sources. */
const records = indexed(({ subjects }) => {
  const objects = subjects
    .filter(({ managed, type }) => !managed && /^kubernetes_resources?$/.test(type))
    .flatMap(({ actual }) => [...valuesAt(actual, 'object'), ...valuesAt(actual, 'objects')]);
  return new Map(
    objects.map((object) => [
      nameOf(typeOfKind(textOf(childOf(object, 'kind'))), object, textsAt(object, 'metadata', 'name')),
      valuesAt(object, 'metadata', 'managedFields'),
    ]),
  );
});

/** Empty for a field inside a list, whose entries the record names by keys of their own. */
function managersOf({ path }: Difference, subject: Subject, context: Context): string[] {
  const object = objectOf(subject);
  const record = records(context).get(
    nameOf(effectiveType(subject), object, textsAt(object, 'metadata', 'name')),
  );
  const steps = namesIn(path[0] === 'object' ? path.slice(1) : path).map((name) => `f:${name}`);
  return (record ?? [])
    .filter(
      (entry) => typeof path.at(-1) === 'string' && valuesAt(entry, 'fieldsV1', ...steps).some(isObject),
    )
    .map((entry) => textOf(childOf(entry, 'manager')));
}

/** People show as `kubectl-edit` and the like. A name that is not plainly a controller's counts as theirs. */
export const fieldManager: AttributeCause = (difference, subject, context) => {
  const managers = managersOf(difference, subject, context);
  const isTheirs = managers.length > 0 && managers.every((name) => CONTROLLER.test(name));
  if (!isTheirs || codeSets(difference, subject) || exposes(difference, subject, context)) return null;
  const evidence = `The API server records ${managers.join(' and ')} as the writer of this field.`;
  return byController(difference, subject, evidence);
};

function controllerOf(side: Json): Json | undefined {
  const owners = valuesAt(valueAt(side, ['object', 'metadata']), 'ownerReferences');
  return owners.find((owner) => childOf(owner, 'controller') === true);
}

/** A controller that owns an object keeps its data, and marks it on taking it over. Only a manifest shows the owner. */
export const objectOwner: AttributeCause = (difference, subject, context) => {
  const owner = controllerOf(subject.actual);
  if (!owner || codeSets(difference, subject) || exposes(difference, subject, context)) return null;
  const field = fieldOf(difference, subject);
  const isTheirs =
    /^(?:secret|configmap) (?:binary)?data\b/.test(field) ||
    (/ metadata\.(?:labels|annotations)\b/.test(field) &&
      difference.before === null &&
      !controllerOf(subject.stored));
  const evidence = `A ${textOf(childOf(owner, 'kind'))} controls this object, and the code does not set the field.`;
  return isTheirs ? byController(difference, subject, evidence) : null;
};
