import { Duration, RemovalPolicy, Validations } from "aws-cdk-lib";
import { AttributeType, BillingMode, type ITable, Table, TableEncryption } from "aws-cdk-lib/aws-dynamodb";
import { type IKey, Key } from "aws-cdk-lib/aws-kms";
import { BlockPublicAccess, Bucket, BucketEncryption, type IBucket } from "aws-cdk-lib/aws-s3";
import { type ISecret, Secret } from "aws-cdk-lib/aws-secretsmanager";
import { Construct } from "constructs";
import { TABLE_KEYS } from "#aws/names";
import { MASTER_KEY } from "#core/teams";
import type { Access, DarwinFunction } from "./darwin-function.js";
import type { Settings } from "./settings.js";

/** As far back as the table can be restored, and as long as a blob that pruning set aside can be read. */
const RECOVERY_WINDOW = Duration.days(35);

const RECORD_ACTIONS = {
  get: ["dynamodb:GetItem"],
  list: ["dynamodb:Query"],
  put: ["dynamodb:UpdateItem"],
  delete: ["dynamodb:DeleteItem"],
};

/** The teams' records and files, and the key to their webhook secrets. All outlive the stack. */
export class Storage extends Construct {
  readonly table: ITable;
  readonly bucket: IBucket;
  readonly secret: ISecret;
  private readonly key: IKey | undefined;
  private readonly earlierKeys: string[];

  constructor(
    scope: Construct,
    id: string,
    { kmsKeyArn, earlierKmsKeyArns, existingTable, existingBucket, existingSecretArn }: Settings,
  ) {
    super(scope, id);
    this.key = kmsKeyArn === undefined ? undefined : Key.fromKeyArn(this, "Key", kmsKeyArn);
    this.earlierKeys = earlierKmsKeyArns;
    this.table = existingTable ? Table.fromTableName(this, "Records", existingTable) : this.newTable();
    this.bucket = existingBucket ? Bucket.fromBucketName(this, "Blobs", existingBucket) : this.newBucket();
    this.secret = existingSecretArn
      ? Secret.fromSecretCompleteArn(this, "Secret", existingSecretArn)
      : this.newSecret();
  }

  records(...uses: (keyof typeof RECORD_ACTIONS)[]): Access {
    return (fn) => {
      fn.tell("DARWIN_TABLE", this.table.tableName);
      fn.allow(
        uses.flatMap((use) => RECORD_ACTIONS[use]),
        [this.table.tableArn],
      );
      this.allowKey(fn, "kms:Decrypt");
    };
  }

  readonly allRecords: Access = this.records("get", "list", "put", "delete");

  readonly readBlobs: Access = (fn) => {
    fn.tell("DARWIN_BUCKET", this.bucket.bucketName);
    // A blob that pruning has set aside is found, and read, by its version.
    fn.allow(["s3:GetObject", "s3:GetObjectVersion"], [this.bucket.arnForObjects("*")]);
    // Without ListBucket, S3 answers 403 for an object that isn't there.
    fn.allow(["s3:ListBucket", "s3:ListBucketVersions"], [this.bucket.bucketArn]);
    fn.explainWildcard("It serves every team, so it reaches every object in Darwin's bucket.");
    this.allowKey(fn, "kms:Decrypt");
  };

  readonly allBlobs: Access = (fn) => {
    this.readBlobs(fn);
    fn.allow(["s3:PutObject"], [this.bucket.arnForObjects("*")]);
    this.allowKey(fn, "kms:GenerateDataKey");
  };

  /** In a versioned bucket this only hides an object. The lifecycle rule destroys it later. */
  readonly setBlobsAside: Access = (fn) => {
    fn.allow(["s3:DeleteObject"], [this.bucket.arnForObjects("*")]);
  };

  /** It can neither read nor write one. */
  readonly eraseBlobs: Access = (fn) => {
    fn.tell("DARWIN_BUCKET", this.bucket.bucketName);
    fn.allow(["s3:ListBucketVersions"], [this.bucket.bucketArn]);
    fn.allow(["s3:DeleteObjectVersion"], [this.bucket.arnForObjects("*")]);
    fn.explainWildcard("Any team may be deleted, or forget something, so it reaches every object in Darwin's bucket.");
  };

  readonly readSecret: Access = (fn) => {
    fn.tell("DARWIN_SECRET", this.secret.secretArn);
    fn.allow(["secretsmanager:GetSecretValue"], [this.secret.secretArn]);
  };

  /** CloudFormation makes a new value whenever generateSecretString changes, so that must stay as it is. */
  private newSecret(): Secret {
    const secret = new Secret(this, "Secret", {
      description: "Encrypts the webhook secrets in Darwin's table.",
      generateSecretString: {
        secretStringTemplate: "{}",
        generateStringKey: MASTER_KEY,
        passwordLength: 64,
        excludePunctuation: true,
      },
      removalPolicy: RemovalPolicy.RETAIN,
    });
    Validations.of(secret).acknowledge({
      id: "AwsSolutions-SMG4",
      reason:
        "It is an encryption key, not a credential: a new value would open nothing that is stored. Teams rotate the secrets that it guards.",
    });
    return secret;
  }

  private allowKey(fn: DarwinFunction, action: string): void {
    if (this.key) fn.allow([action], [this.key.keyArn]);
    if (action === "kms:Decrypt" && this.earlierKeys.length > 0) fn.allow([action], this.earlierKeys);
  }

  private newTable(): Table {
    return new Table(this, "Records", {
      partitionKey: { name: TABLE_KEYS.partition, type: AttributeType.STRING },
      sortKey: { name: TABLE_KEYS.sort, type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      encryption: this.key ? TableEncryption.CUSTOMER_MANAGED : TableEncryption.AWS_MANAGED,
      encryptionKey: this.key,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      deletionProtection: true,
      removalPolicy: RemovalPolicy.RETAIN,
    });
  }

  private newBucket(): Bucket {
    const bucket = new Bucket(this, "Blobs", {
      versioned: true,
      encryption: this.key ? BucketEncryption.KMS : BucketEncryption.S3_MANAGED,
      encryptionKey: this.key,
      bucketKeyEnabled: this.key !== undefined,
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      enforceSSL: true,
      lifecycleRules: [{ noncurrentVersionExpiration: RECOVERY_WINDOW, expiredObjectDeleteMarker: true }],
      removalPolicy: RemovalPolicy.RETAIN,
    });
    bucket.policy?.applyRemovalPolicy(RemovalPolicy.RETAIN);
    Validations.of(bucket).acknowledge({
      id: "AwsSolutions-S1",
      reason: "Only Darwin's roles reach it, and a log of their reads would outgrow the data. Use CloudTrail for one.",
    });
    return bucket;
  }
}
