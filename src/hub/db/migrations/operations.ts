export const OPERATIONS = `
  create table retention (
    id integer primary key, "eventDays" integer, "auditDays" integer, "conversationDays" integer);
  create index turns_ended on turns ("endedAt", status) where "endedAt" is not null
`;
