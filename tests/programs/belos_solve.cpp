// A distributed solve with Tpetra and Belos, whose kernels, labels and start-up order are not ours.
#include <BelosPseudoBlockCGSolMgr.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Tpetra_Core.hpp>
#include <Tpetra_CrsMatrix.hpp>

#include <cstdio>

using Matrix = Tpetra::CrsMatrix<>;
using Vectors = Tpetra::MultiVector<>;
using Operator = Tpetra::Operator<>;
using Index = Matrix::global_ordinal_type;

static bool solve(Index size) {
  const auto map = Teuchos::rcp(new Tpetra::Map<>(size, 0, Tpetra::getDefaultComm()));
  const auto matrix = Teuchos::rcp(new Matrix(map, 3));
  for (Index row = map->getMinGlobalIndex(); row <= map->getMaxGlobalIndex(); row++)
    for (Index column = std::max<Index>(row - 1, 0); column <= std::min(row + 1, size - 1);
         column++)
      matrix->insertGlobalValues(row, Teuchos::tuple(column),
                                 Teuchos::tuple(column == row ? 2.01 : -1.0));
  matrix->fillComplete();

  const auto x = Teuchos::rcp(new Vectors(map, 1)), b = Teuchos::rcp(new Vectors(map, 1));
  b->putScalar(1);
  const auto problem =
      Teuchos::rcp(new Belos::LinearProblem<double, Vectors, Operator>(matrix, x, b));
  problem->setProblem();
  Belos::PseudoBlockCGSolMgr<double, Vectors, Operator> solver(problem, Teuchos::parameterList());
  Kokkos::Profiling::pushRegion("solve");
  const double start = MPI_Wtime();
  const bool converged = solver.solve() == Belos::Converged;
  Kokkos::Profiling::popRegion();
  if (map->getComm()->getRank() == 0)
    std::printf("%d iterations\nLoop time of %f\n", solver.getNumIters(), MPI_Wtime() - start);
  return converged;
}

int main(int argc, char **argv) try {
  const Tpetra::ScopeGuard scope(&argc, &argv);
  return solve(argc > 1 ? std::stoi(argv[1]) : 2000) ? 0 : 1;
} catch (...) {
  return 2;
}
