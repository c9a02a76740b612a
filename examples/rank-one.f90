! A matrix product, as a sum of rank-one updates.
subroutine update(n, A, B, C)
  implicit none
  integer, intent(in) :: n
  real(8), intent(inout) :: A(n, n)
  real(8), intent(in) :: B(n, n), C(n, n)
  integer :: k
  do k = 1, n
    A(1:n,1:n) = A(1:n,1:n) + spread(B(1:n,k),2,n) * spread(C(k,1:n),1,n)
  end do
end subroutine update
