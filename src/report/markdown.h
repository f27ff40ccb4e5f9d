// A page as GitHub and GitLab show it in a pull request.
#pragma once

#include "report/page.h"

extern const ks_typesetter ks_markdown;
