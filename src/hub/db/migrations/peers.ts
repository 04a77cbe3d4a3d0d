export const PEERS = `
  create table peers (
    id text primary key, person text not null references people, device text not null references devices,
    name text not null, harness text not null, session text, instance text, folder text, progress text,
    hops integer not null default 0, "heardAt" bigint not null default 0, "leaseUntil" bigint not null default 0,
    "seenAt" bigint, "usedAt" bigint not null,
    unique (person, name), unique (device, session), unique (device, instance));
  create table "peerListeners" (
    peer text not null references peers on delete cascade, "subAgent" text not null, "expiresAt" bigint not null,
    primary key (peer, "subAgent"));
  create table mail (
    id text primary key, person text not null references people,
    "fromKind" text not null, "fromName" text not null, "fromPeer" text references peers on delete set null,
    "fromSubAgent" text, "toName" text not null, "toPeer" text references peers on delete cascade, "toSubAgent" text,
    text text not null, state text not null, hops integer not null, turn text references turns,
    "createdAt" bigint not null, "readAt" bigint);
  create index mail_by_recipient on mail ("toPeer", state);
  create index mail_by_sender on mail ("fromPeer");
  create index mail_by_person on mail (person, "createdAt");
  create table "peerQuestions" (
    id text primary key, peer text not null references peers on delete cascade, question text not null,
    options text not null, recommended text, state text not null, answer text, "createdAt" bigint not null,
    "expiresAt" bigint not null);
  create index peer_questions_by_peer on "peerQuestions" (peer, state);
  create table "peerThreads" (
    id text primary key, peer text not null references peers on delete cascade, kind text not null,
    agent text not null references agents, conversation text not null references conversations, grants text);
  create index peer_threads_by_peer on "peerThreads" (peer, id);
  create table "peerTurns" (
    turn text primary key references turns, thread text not null references "peerThreads" on delete cascade,
    hops integer not null, "subAgent" text);
  create index peer_turns_by_thread on "peerTurns" (thread, turn)
`;
