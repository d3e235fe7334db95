// Catches up with a subscription, using only proto/, and prints every answer's outcome: node outcomes.js STATE_FILE
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir, hostname, platform } from "node:os";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

const { ASSAY_SERVER, ASSAY_TOKEN, ASSAY_HOME, ASSAY_GRPC_TLS_CA } = process.env;
const name = "outcomes";
const file = process.argv[2];

const includeDirs = [fileURLToPath(new URL("../../../proto", import.meta.url))];
const contract = loadSync("assay/v1/subscriptions.proto", { includeDirs, longs: Number, defaults: true, oneofs: true });
const { SubscriptionService } = grpc.loadPackageDefinition(contract).assay.v1;
const credentials = ASSAY_GRPC_TLS_CA
  ? grpc.credentials.createSsl(readFileSync(ASSAY_GRPC_TLS_CA))
  : grpc.credentials.createInsecure();
const client = new SubscriptionService(ASSAY_SERVER, credentials, { "grpc.max_receive_message_length": 64 << 20 });
const acknowledge = promisify(client.acknowledge).bind(client);
const metadata = new grpc.Metadata();
// Whoever runs the server needs no token: its secret is in their ASSAY_HOME until it stops.
const login = encodeURIComponent(`grpc-${platform() === "darwin" ? "" : hostname()}-${ASSAY_SERVER}`);
const ownersFile = `${ASSAY_HOME || `${homedir()}/.assay`}/logins/${login}`;
const token = ASSAY_TOKEN || (existsSync(ownersFile) && readFileSync(ownersFile, "utf8"));
if (token) metadata.set("authorization", `Bearer ${token}`);

const isNew = !existsSync(file);
const { runs, scores } = isNew ? { runs: {}, scores: {} } : JSON.parse(readFileSync(file, "utf8"));

function keepLatest(table, key, row) {
  if (!(key in table) || row.sequence > table[key].sequence) table[key] = row;
}

function apply(event) {
  const { runId, answerId, grading, sequence, primary, run, model, itemId, outcome } = event[event.event] ?? {};
  if (event.answerScored || event.answerWithdrawn) {
    keepLatest(scores, `${runId} ${answerId} ${grading}`, { runId, grading, sequence, run, model, itemId, outcome });
    if (primary) keepLatest(runs, runId, { grading, sequence: 0 });
  } else if (event.primaryChanged || event.runDeleted) {
    keepLatest(runs, runId, { grading, sequence }); // A deleted run has no grading.
  } else if (event.shareRevoked) {
    delete runs[runId];
    for (const key in scores) if (scores[key].runId === runId) delete scores[key];
  }
}

const request = { name, untilCaughtUp: true, ...(isNew && { fromStart: true }) };
for await (const { events, receipt } of client.subscribe(request, metadata)) {
  events.forEach(apply);
  writeFileSync(`${file}.new`, JSON.stringify({ runs, scores }), { flush: true });
  renameSync(`${file}.new`, file);
  if (receipt) await acknowledge({ name, receipt }, metadata);
}
client.close();

for (const { runId, grading, run, model, itemId, outcome } of Object.values(scores)) {
  if (outcome && grading === runs[runId]?.grading) console.log(JSON.stringify([run, model, itemId, outcome]));
}
