import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { serveLoopback } from './loopback.ts';

interface Call {
  eventName: string;
  at: Date;
  /** The names that CloudTrail indexes it under; none for many services. */
  resources?: string[];
  region?: string;
  [field: string]: unknown;
}

export const ON_CALL = {
  type: 'AssumedRole',
  arn: 'arn:aws:sts::123456789012:assumed-role/Admin/on-call',
};

/** CloudTrail's LookupEvents and Config's history as documented, since moto has no LookupEvents. */
export async function startCloudTrail() {
  const calls: Call[] = [];
  const lookups: { at: number; region: string }[] = [];
  const settings = { denied: false, configTimes: null as Date[] | null, throttled: 0 };

  const lookUp = (body: any, region: string): [number, object] => {
    lookups.push({ at: performance.now(), region });
    if (settings.denied) return [400, { __type: 'AccessDeniedException', message: 'not authorized' }];
    if (lookups.filter((one) => one.region === region && one.at > performance.now() - 1000).length > 2) {
      settings.throttled++;
      return [400, { __type: 'ThrottlingException', message: 'Rate exceeded' }];
    }
    const [{ AttributeKey, AttributeValue }] = body.LookupAttributes;
    const found = calls
      .filter(({ at }) => at.getTime() >= body.StartTime * 1000 && at.getTime() <= body.EndTime * 1000)
      .filter((call) => (call.region ?? 'us-east-1') === region)
      .filter((call) =>
        AttributeKey === 'ReadOnly' ? !call.readOnly : call.resources?.includes(AttributeValue),
      )
      .toSorted((left, right) => right.at.getTime() - left.at.getTime());
    const start = Number(body.NextToken ?? 0);
    const Events = found
      .slice(start, start + 50)
      .map(({ at, resources: _resources, region: _region, ...record }) => ({
        CloudTrailEvent: JSON.stringify({ eventTime: at, ...record }),
      }));
    return [200, { Events, NextToken: found.length > start + 50 ? String(start + 50) : undefined }];
  };
  const history = (): [number, object] =>
    settings.configTimes
      ? [
          200,
          {
            configurationItems: settings.configTimes.map((at) => ({
              configurationItemCaptureTime: at.getTime() / 1000,
            })),
          },
        ]
      : [400, { __type: 'NoAvailableConfigurationRecorderException' }];

  const { origin: url, stop } = await serveLoopback(({ headers, body }) => {
    const [key, , region = '', service] = headers.authorization!.split('Credential=')[1]!.split('/');
    // An access key of twelve digits belongs to that account.
    const account = /^\d{12}$/.test(key!) ? key : '123456789012';
    const identity = `<GetCallerIdentityResult><Account>${account}</Account></GetCallerIdentityResult>`;
    if (service === 'sts') return [200, `<GetCallerIdentityResponse>${identity}</GetCallerIdentityResponse>`];
    return service === 'cloudtrail' ? lookUp(JSON.parse(body.toString()), region) : history();
  });
  onTestFinished(stop);

  return {
    env: { AWS_ENDPOINT_URL_CLOUDTRAIL: url, AWS_ENDPOINT_URL_CONFIG_SERVICE: url },
    url,
    lookups,
    settings,
    /** By default a call to EC2 by on-call, in the console. */
    record(call: Call) {
      const usual = {
        eventSource: 'ec2.amazonaws.com',
        userIdentity: ON_CALL,
        sessionCredentialFromConsole: 'true',
      };
      calls.push({ eventID: randomUUID(), readOnly: false, ...usual, ...call });
    },
  };
}
