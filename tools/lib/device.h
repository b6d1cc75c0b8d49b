/* What the calls on a device share. A machine becomes a device at the first of them. */
#pragma once

#include "emu/env/device.h"
#include "tools/lib/session.h"

/* Makes the session's machine if it has none: with the instruction set of `first`, which may be
 * NULL. Fails if the machine holds a program, or has finished. */
rvsimt_status session_need_device(Session *session, const Program *first);

/* Fails while a launch can still run on. */
rvsimt_status session_check_between_launches(const Session *session);

/* Call this before any change to a device's memory or launch, since gdb keeps a history of those.
 */
void session_will_act(Session *session);

/* launch.c */
bool session_launch(Session *session, const DeviceLaunch *launch, GError **error);
void session_drop_launch(Session *session);
