import { ListObjectVersionsCommand, type S3Client } from '@aws-sdk/client-s3';

/** Each object's checksum and time of writing, to show that a backend was left alone. */
export async function bucketContents(s3: S3Client, Bucket: string): Promise<Record<string, string>> {
  const { Versions = [], DeleteMarkers = [] } = await s3.send(new ListObjectVersionsCommand({ Bucket }));
  const entries = [...Versions, ...DeleteMarkers].map((one) => [
    `${one.Key} ${one.VersionId}`,
    JSON.stringify(one),
  ]);
  return Object.fromEntries(entries);
}
