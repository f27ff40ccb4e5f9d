// Finds room for labels on a plot, in pixels, so that none covers another.
#pragma once

#include "base/alloc.h"
#include "report/plot.h"

typedef struct {
  double left, top, right, bottom;
} ks_box;

typedef struct {
  ks_box box;
  bool may_be_covered; // at a price
} ks_obstacle;

typedef struct {
  ks_box frame;
  KS_ARRAY(ks_obstacle) obstacles;
} ks_placement;

void ks_placement_add_spot(ks_placement *placement, ks_point centre, double radius);
void ks_placement_add_line(ks_placement *placement, ks_point from, ks_point to, double thickness,
                           bool may_be_covered);
// Takes the best free box of this size near a spot. False if there is none.
bool ks_placement_take(ks_placement *placement, ks_point spot, double radius, ks_point size,
                       ks_box *taken);
ks_point ks_box_nearest(ks_box box, ks_point to);
