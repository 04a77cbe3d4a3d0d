export const TRANSFERS = `
  create table transfers (
    id text primary key, owner text not null references people, source text not null references devices,
    target text not null references devices, path text not null, state text not null, reason text,
    size bigint, stamp text, bytes bigint not null, rate bigint, sha256 text, "landedAt" text,
    "createdAt" bigint not null, "movedAt" bigint not null, "endedAt" bigint, "clearedAt" bigint);
  create index transfers_by_owner on transfers (owner, id);
  create index transfers_to_clear on transfers (target, id) where "clearedAt" is null
`;
