#include "roofline/placement.h"

#include <math.h>

enum { DIRECTIONS = 16, RINGS = 14, RING_WIDTH = 12, GAP = 5, LINE_STEP = 4 };
// In pixels of distance from the spot.
enum { PRICE_OF_COVERING = 12, PRICE_OF_CROSSING = 40, PRICE_OF_A_CORNER = 4 };

static ks_box around(ks_point centre, double radius) {
  return (ks_box){centre.x - radius, centre.y - radius, centre.x + radius, centre.y + radius};
}

static bool overlap(ks_box a, ks_box b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

ks_point ks_box_nearest(ks_box box, ks_point to) {
  return (ks_point){fmin(fmax(to.x, box.left), box.right), fmin(fmax(to.y, box.top), box.bottom)};
}

static ks_point between(ks_point from, ks_point to, double part) {
  return (ks_point){from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part};
}

static int steps_between(ks_point from, ks_point to) {
  return (int)(hypot(to.x - from.x, to.y - from.y) / LINE_STEP) + 1;
}

void ks_placement_add_spot(ks_placement *placement, ks_point centre, double radius) {
  KS_APPEND(placement->obstacles, (ks_obstacle){around(centre, radius), false});
}

void ks_placement_add_line(ks_placement *placement, ks_point from, ks_point to, double thickness,
                           bool may_be_covered) {
  for (int steps = steps_between(from, to), i = 0; i <= steps; i++) {
    ks_box box = around(between(from, to, (double)i / steps), thickness / 2);
    KS_APPEND(placement->obstacles, (ks_obstacle){box, may_be_covered});
  }
}

// Whether the line from a spot to its label runs through a box that the spot is not in.
static bool leader_crosses(ks_point spot, ks_point end, ks_box box) {
  ks_box span = {fmin(spot.x, end.x), fmin(spot.y, end.y), fmax(spot.x, end.x),
                 fmax(spot.y, end.y)};
  if (!overlap(span, box) || overlap(around(spot, GAP), box)) return false;
  for (int steps = steps_between(spot, end), i = 0; i < steps; i++)
    if (overlap(around(between(spot, end, (double)i / steps), 0), box)) return true;
  return false;
}

static double price_of(const ks_placement *placement, ks_box box, ks_point spot) {
  ks_box frame = placement->frame;
  if (box.left < frame.left || box.right > frame.right || box.top < frame.top ||
      box.bottom > frame.bottom)
    return INFINITY;
  ks_point end = ks_box_nearest(box, spot);
  double price = 0;
  KS_EACH (obstacle, placement->obstacles) {
    if (overlap(box, obstacle->box)) {
      if (!obstacle->may_be_covered) return INFINITY;
      price += PRICE_OF_COVERING;
    } else if (!obstacle->may_be_covered && leader_crosses(spot, end, obstacle->box)) {
      price += PRICE_OF_CROSSING;
    }
  }
  return price;
}

// The box lies outwards from the point at this angle and distance.
static ks_box candidate(ks_point spot, double angle, double distance, ks_point size) {
  double across = cos(angle), down = sin(angle);
  double left = spot.x + distance * across - size.x * (across > 0.1 ? 0 : across < -0.1 ? 1 : 0.5);
  double top = spot.y + distance * down - size.y * (1 - down) / 2;
  return (ks_box){left, top, left + size.x, top + size.y};
}

bool ks_placement_take(ks_placement *placement, ks_point spot, double radius, ks_point size,
                       ks_box *taken) {
  double best = INFINITY;
  for (int ring = 0; ring < RINGS && ring * RING_WIDTH < best; ring++)
    for (int direction = 0; direction < DIRECTIONS; direction++) {
      ks_box box = candidate(spot, 2 * M_PI * direction / DIRECTIONS,
                             radius + GAP + ring * RING_WIDTH, size);
      double price = price_of(placement, box, spot) + ring * RING_WIDTH +
                     (direction % (DIRECTIONS / 4) ? PRICE_OF_A_CORNER : 0);
      if (price >= best) continue;
      best = price;
      *taken = box;
    }
  if (isinf(best)) return false;
  KS_APPEND(placement->obstacles, (ks_obstacle){*taken, false});
  ks_placement_add_line(placement, spot, ks_box_nearest(*taken, spot), LINE_STEP, true);
  return true;
}
