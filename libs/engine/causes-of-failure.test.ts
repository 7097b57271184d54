import { expect, test } from 'vitest';
import { failureOf } from './causes-of-failure.ts';
import { REASONS } from './failure.ts';

test.each([
  'StatusCode: 200, decomposing response: read tcp 10.0.0.1:5412->10.0.0.2:443: use of closed network connection',
  'StatusCode: 200, deserialization failed, failed to decode response body, unexpected EOF',
  'write tcp 10.0.0.1:5412->10.0.0.2:443: write: broken pipe',
  'read tcp 10.0.0.1:5412->10.0.0.2:443: read: connection reset by peer',
])('a call that was cut off is tried again: %s', (text) => {
  const error = { summary: `reading EC2 VPC (vpc-1): ${text}`, detail: '' };
  const { reason } = failureOf([error], { reason: 'plan-failed', advice: '' });
  expect([reason, REASONS[reason]]).toEqual(['cloud-unreachable', 'passing-fault']);
});
