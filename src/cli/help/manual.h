// The man pages, made from the tables of verbs and options. Both return the exit status.
#pragma once

int ks_print_manual(void); // kscope.1 alone
// kscope.1, and a kscope-VERB.1 for each verb, into a folder that exists.
int ks_save_manual(const char *folder);
