import { expect, test } from 'vitest';
import { mentionsCallerName } from './caller-name.ts';

test.each([
  ['data "aws_caller_identity" "current" {}', false],
  ['"arn:aws:iam::${data.aws_caller_identity.current.account_id}:root"', false],
  ['try(data.aws_caller_identity.current[0].id, "")', false],
  ['data.aws_caller_identity.current.arn', true],
  ['data.aws_caller_identity.current[*].user_id', true],
  ['data.aws_caller_identity.current["arn"]', true],
  ['caller = data.aws_caller_identity.current', true],
])('%s may read the session name: %s', (code, expected) => {
  expect(mentionsCallerName(code)).toBe(expected);
});
