/* A request to a relay whose data are a GVariant, and whose answer may take several messages. */
#pragma once

#include "clew-base.h"
#include "clew-client-internal.h"

typedef struct _ClewRelayQuestion ClewRelayQuestion;

/* Sends the floating @request to the relay of @host, which is NULL for this one, and starts that
 * relay if need be. @client must outlive the question. Returns: (transfer full) */
ClewRelayQuestion *clew_relay_ask (clew_client *client, const char *host, ClewMessageKind kind,
                                   GVariant *request);

/* Takes @question, and waits for at most @timeout milliseconds, or without limit if that is -1.
 * Returns: (transfer full) (nullable): the answer. */
GBytes *clew_relay_question_await (ClewRelayQuestion *question, int timeout, GError **error);

/* For one whose answer is no longer wanted. */
void clew_relay_question_free (ClewRelayQuestion *question);
