export const REPLICAS = `
  alter table devices add column replica integer;
  alter table devices add column "linkVersion" bigint not null default 0;
  alter table devices add column repositories text;
  create table "hubKeys" (id integer primary key, fingerprint text not null, salt text not null, wrapped text not null)
`;
